// How an app is started: its arguments and its priority.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/config/config.h"
#include "model/state/app.h"

namespace divvy {

struct Priority {
    int nice = 0;
    bool idle_class = false;
};

// Splits a command line as BOINC does: at white space, except in a word that begins with a quote.
// No shell is involved, so nothing is expanded.
std::vector<std::string> split_command_line(std::string_view line);

std::vector<std::string> app_arguments(const Workunit& workunit, const AppVersion& version,
                                       std::span<const int> device_numbers);

// Absent where the app keeps the client's priority.
std::optional<Priority> app_priority(const AppVersion& version, bool non_cpu_intensive,
                                     const Options& options);

}  // namespace divvy
