// A project's applications, their builds, and the workunits that they compute.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/base/units.h"
#include "model/state/file.h"

namespace divvy {

// The resource of a task that needs no GPU. Every other resource is named by its GPU type.
inline constexpr const char* cpu_resource = "CPU";

// A server may send any figure, and sums of these must not overflow.
inline constexpr Bytes most_stated_memory{std::int64_t{1} << 46};

struct App {
    std::string name;
    std::string friendly_name;
    bool non_cpu_intensive = false;
    bool fraction_done_exact = false;
    std::string unknown;
};

struct GpuUse {
    std::string type;
    Share count;
};

// What a server has stated of a GPU app in <divvy_needs>. Zero is no need.
struct StatedNeeds {
    bool fp64 = false;
    Bytes least_memory;   // of a card
    int least_units = 0;  // of a slice
    int units_used = 0;   // that one task keeps busy
};

struct AppVersion {
    std::string app_name;
    int version_num = 0;
    std::string platform;
    std::string plan_class;
    std::string api_version;
    std::string command_line;
    std::string file_prefix;
    double cpus = 1;
    double flops = 0;
    std::optional<GpuUse> gpu;
    Bytes gpu_memory;
    std::optional<StatedNeeds> needs;
    bool is_wrapper = false;
    std::vector<FileRef> files;
    std::string unknown;

    std::string resource() const { return gpu ? gpu->type : cpu_resource; }

    // Whether it computes in a virtual machine or a container, outside its own processes.
    bool is_virtual() const {
        return plan_class.find("vbox") != std::string::npos ||
               plan_class.find("docker") != std::string::npos;
    }

    // The same, and also where only its wrapper's name says so.
    bool needs_virtualiser() const;

    // Whether the app was built on this version of the BOINC library or a later one.
    bool api_at_least(int major, int minor) const;

    // The project's estimate of the app's speed, or a modest one where there is none.
    double speed() const { return flops > 0 ? flops : 1e9; }
};

// The app version that tasks were sent for.
struct Build {
    std::string app_name;
    std::string plan_class;
    std::string platform;
    int version_num = 0;

    friend bool operator==(const Build&, const Build&) = default;
};

inline Build build_of(const AppVersion& version) {
    return {version.app_name, version.plan_class, version.platform, version.version_num};
}

struct Workunit {
    std::string name;
    std::string app_name;
    int version_num = 0;
    double fpops_estimate = 0;
    double fpops_bound = 0;
    Bytes memory_bound;
    Bytes disk_bound;
    std::string command_line;
    std::vector<FileRef> inputs;
    std::string unknown;
};

}  // namespace divvy
