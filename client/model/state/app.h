// A project's applications, their builds, and the workunits that they compute.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/base/boxed.h"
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
    bool is_sporadic = false;  // its tasks wait for most of the time, and ask before they compute
    bool fraction_done_exact = false;
    std::string unknown;
};

struct GpuUse {
    std::string type;
    Share count;

    friend bool operator==(const GpuUse&, const GpuUse&) = default;
};

// What a workunit says that its tasks take, in place of what their app version says. BUDA's jobs
// all share one version, and differ in this.
struct JobUsage {
    std::string plan_class;
    std::optional<double> cpus;
    std::optional<double> flops;
    std::optional<GpuUse> gpu;

    // As in stock BOINC, a speed or a plan class alone overrides nothing.
    bool is_stated() const { return cpus || gpu; }

    friend bool operator==(const JobUsage&, const JobUsage&) = default;
};

// What a server has stated of a GPU app in <divvy_needs>. Zero is no need.
struct StatedNeeds {
    bool fp64 = false;
    Bytes least_memory;   // of a card
    int least_units = 0;  // of a slice
    int units_used = 0;   // that one task keeps busy
};

// What a wrapper has its work done in, outside its own processes.
enum class Guest { none, virtual_machine, container };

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
    bool needs_network = false;
    bool throttles_itself = false;
    std::vector<FileRef> files;
    std::string unknown;

    // These two are set where a job's usage has been laid over a version, and are not stored.
    JobUsage job;
    std::string job_class;

    // Tells apart what is learned of an app's versions and of its kinds of job.
    const std::string& variant() const { return job.is_stated() ? job_class : plan_class; }

    std::string resource() const { return gpu ? gpu->type : cpu_resource; }

    // By its plan class or its wrapper's name.
    Guest guest() const;
    bool is_virtual() const { return guest() != Guest::none; }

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
    JobUsage job;  // blank unless it is stated

    friend bool operator==(const Build&, const Build&) = default;
};

// The key of what is remembered of a version's failures.
inline Build build_of(const AppVersion& version) {
    return {version.app_name, version.variant(), version.platform, version.version_num};
}

AppVersion with_job_usage(AppVersion version, const JobUsage& job);

// What few workunits have, as those of BUDA do.
struct JobOverrides {
    JobUsage usage;
    std::string command_line;  // in place of the app version's, if `usage` is stated
    std::string sub_app_name;  // for managers

    friend bool operator==(const JobOverrides&, const JobOverrides&) = default;
};

struct Workunit {
    std::string name;
    std::string app_name;
    int version_num = 0;
    double fpops_estimate = 0;
    double fpops_bound = 0;
    Bytes memory_bound;
    Bytes disk_bound;
    std::string command_line;
    Boxed<JobOverrides> overrides;
    std::vector<FileRef> inputs;
    std::string unknown;

    const JobUsage& usage() const { return overrides.or_blank().usage; }
};

}  // namespace divvy
