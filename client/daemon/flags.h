// divvy's command line.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/config.h"
#include "model/result.h"

namespace divvy {

struct Flags {
    bool help = false;
    bool version = false;
    bool demo = false;
    bool no_gui_rpc = false;
    bool no_gpus = false;
    bool no_priority_change = false;
    bool exit_when_idle = false;
    bool skip_cpu_benchmarks = false;
    bool allow_multiple_clients = false;
    bool fetch_minimal_work = false;
    bool suppress_net_info = false;
    std::optional<double> start_delay;
    std::string dir;
    std::optional<int> rpc_port;
    std::vector<std::string> attach;  // URL and key
    std::vector<std::string> inert;   // stock flags that have no effect

    // A flag holds whatever cc_config.xml says.
    void apply_to(Options& options) const;
};

// As in stock BOINC, a flag takes one dash or two.
Result<Flags> parse_flags(std::span<const std::string> words);

std::string_view usage();

}  // namespace divvy
