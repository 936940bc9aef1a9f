// What AMD's and Intel's drivers say of one open handle in /proc/PID/fdinfo. The kernel's
// drm-usage-stats.rst has the format.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "model/state/sensors.h"

namespace divvy {

struct DrmClient {
    struct Engine {
        std::optional<double> busy_seconds;
        double cycles = 0;
        double total_cycles = 0;
        double capacity = 1;
    };

    std::string driver;
    std::string pci_address;
    std::string id;  // the same for each copy of the handle
    std::map<std::string, Engine> engines;
    Bytes memory;  // in the card's own
};

// Absent for any other kind of file.
std::optional<DrmClient> read_drm_client(std::string_view fdinfo);

// Without its process id.
ProgramUse use_between(const DrmClient& before, const DrmClient& now, Seconds passed);

// How an engine's name is sorted, on Linux and on Windows.
enum class EngineKind { compute, video, copy };
EngineKind kind_of_engine(std::string_view name);

}  // namespace divvy
