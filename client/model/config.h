// The user's settings: cc_config.xml and the computing preferences.
#pragma once

#include <optional>
#include <vector>

#include "model/policy.h"
#include "model/units.h"

namespace divvy {

struct GpuExclusion {
    AppMatch work;
    DeviceMatch device;
};

// A <coproc>: devices that the user vouches for.
struct DeclaredDevices {
    std::string type;
    std::vector<int> numbers;
    std::optional<double> peak_flops;
    bool are_gpus = true;
    int line = 0;
};

// The stock options that Divvy acts on.
struct Options {
    bool use_all_gpus = false;
    bool no_gpus = false;
    bool no_priority_change = false;
    bool report_results_immediately = false;
    bool exit_when_idle = false;
    bool fetch_minimal_work = false;
    bool prioritize_gpu = false;
    bool dont_suspend_nci = false;
    Seconds start_delay{};
    Seconds work_half_life = std::chrono::days{10};
    int ncpus = -1;
    int process_priority = -1;
    int process_priority_special = -1;
    std::vector<DeviceMatch> ignored_gpus;
    std::vector<GpuExclusion> exclusions;
    std::vector<DeclaredDevices> declared;
    std::vector<std::string> exclusive_programs;
    std::vector<std::string> exclusive_gpu_programs;
    std::vector<std::string> ignored_terminals;  // by the start of their paths
};

struct Config {
    Options options;
    Policy policy;
};

// The preferences that Divvy acts on.
struct Preferences {
    Seconds checkpoint_interval{60};
    Seconds turn_length{3600};
    Seconds work_buffer{0.1 * 86400};
    Seconds extra_work_buffer{0.5 * 86400};
    Share cpu_limit = Share::whole();
    Share memory_limit = Share::ratio(90, 100);
    Share memory_limit_in_use = Share::ratio(50, 100);
    bool leave_apps_in_memory = false;
    Seconds idle_time{180};  // for which the computer counts as in use after any input
};

}  // namespace divvy
