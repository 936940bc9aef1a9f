// The user's settings in cc_config.xml.
#pragma once

#include <optional>
#include <vector>

#include "model/base/units.h"
#include "model/config/network.h"
#include "model/config/policy.h"
#include "model/config/preferences.h"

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

// Pauses after failures double from twice the least to the most, and are then up to half shorter.
struct RetryTimes {
    Seconds scheduler_least{60};
    Seconds scheduler_most = std::chrono::hours{4};
    Seconds transfer_least{120};
    Seconds transfer_most = std::chrono::hours{6};
    Seconds transfer_limit = std::chrono::days{90};
    // A scheduler that keeps failing may have moved.
    int failures_before_master_page = 10;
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
    Seconds rec_half_life = std::chrono::days{10};
    int ncpus = -1;
    int process_priority = -1;
    int process_priority_special = -1;
    std::vector<DeviceMatch> ignored_gpus;
    std::vector<GpuExclusion> exclusions;
    std::vector<DeclaredDevices> declared;
    std::vector<std::string> exclusive_programs;
    std::vector<std::string> exclusive_gpu_programs;
    std::vector<std::string> ignored_terminals;  // by the start of their paths

    bool skip_cpu_benchmarks = false;
    bool dont_use_vbox = false;
    bool dont_use_docker = false;
    bool vbox_window = false;
    bool no_alt_platform = false;
    std::vector<std::string> alt_platforms;
    std::string device_name;
    bool suppress_net_info = false;
    bool no_disk_usage = false;
    bool allow_multiple_clients = false;
    bool disallow_attach = false;
    bool no_info_fetch = false;
    int max_tasks_reported = 0;  // 0 for no limit
    int save_stats_days = 30;

    bool dont_check_file_sizes = false;
    int max_file_xfers = 8;  // in each direction
    int max_file_xfers_per_project = 2;
    HttpOptions http;
    RetryTimes retries;

    bool allow_remote_gui_rpc = false;
    bool simple_gui_only = false;  // only managers act on these two
    int max_event_log_lines = 2000;

    bool abort_jobs_on_exit = false;
    bool exit_after_finish = false;
    bool exit_before_start = false;
    bool exit_before_upload = false;
    std::optional<Seconds> exit_after_app_start;
};

struct Config {
    Options options;
    Policy policy;
};

}  // namespace divvy
