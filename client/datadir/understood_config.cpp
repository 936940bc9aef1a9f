#include <fmt/core.h>

#include "datadir/understood.h"

namespace divvy {
namespace {

void add_device_match(SettingList& list, const DeviceMatch& device) {
    list.add("id", device.id);
    list.add("type", device.type);
    list.add("device_num", device.number);
}

void add_app_match(SettingList& list, const AppMatch& match) {
    list.add("url", match.url);
    list.add("app", match.app);
}

void add_flag_options(SettingList& list, const Options& options) {
    for (const auto& [name, member] :
         {std::pair{"use_all_gpus", &Options::use_all_gpus},
          {"no_gpus", &Options::no_gpus},
          {"no_priority_change", &Options::no_priority_change},
          {"report_results_immediately", &Options::report_results_immediately},
          {"exit_when_idle", &Options::exit_when_idle},
          {"fetch_minimal_work", &Options::fetch_minimal_work},
          {"prioritize_gpu", &Options::prioritize_gpu},
          {"dont_suspend_nci", &Options::dont_suspend_nci},
          {"skip_cpu_benchmarks", &Options::skip_cpu_benchmarks},
          {"dont_use_vbox", &Options::dont_use_vbox},
          {"dont_use_docker", &Options::dont_use_docker},
          {"vbox_window", &Options::vbox_window},
          {"no_alt_platform", &Options::no_alt_platform},
          {"suppress_net_info", &Options::suppress_net_info},
          {"no_disk_usage", &Options::no_disk_usage},
          {"allow_multiple_clients", &Options::allow_multiple_clients},
          {"disallow_attach", &Options::disallow_attach},
          {"no_info_fetch", &Options::no_info_fetch},
          {"allow_remote_gui_rpc", &Options::allow_remote_gui_rpc},
          {"simple_gui_only", &Options::simple_gui_only},
          {"abort_jobs_on_exit", &Options::abort_jobs_on_exit},
          {"exit_after_finish", &Options::exit_after_finish},
          {"exit_before_start", &Options::exit_before_start},
          {"dont_check_file_sizes", &Options::dont_check_file_sizes}}) {
        if (options.*member) list.add(name, true);
    }
}

void add_valued_options(SettingList& list, const Options& options) {
    const Options usual;
    for (const auto& [name, member] :
         {std::pair{"ncpus", &Options::ncpus},
          {"process_priority", &Options::process_priority},
          {"process_priority_special", &Options::process_priority_special},
          {"max_tasks_reported", &Options::max_tasks_reported},
          {"save_stats_days", &Options::save_stats_days},
          {"max_event_log_lines", &Options::max_event_log_lines},
          {"max_file_xfers", &Options::max_file_xfers},
          {"max_file_xfers_per_project", &Options::max_file_xfers_per_project}}) {
        if (options.*member != usual.*member) list.add(name, options.*member);
    }
    if (options.start_delay != usual.start_delay)
        list.add("start_delay", options.start_delay.count());
    if (options.rec_half_life != usual.rec_half_life)
        list.add("rec_half_life_days", options.rec_half_life / std::chrono::days{1});
    list.add("device_name", options.device_name);
    list.add("alt_platform", options.alt_platforms);
    list.add("exclusive_app", options.exclusive_programs);
    list.add("exclusive_gpu_app", options.exclusive_gpu_programs);
    list.add("ignore_tty", options.ignored_terminals);
}

void add_http_options(SettingList& list, const HttpOptions& http) {
    const HttpOptions usual;
    if (http.is_http_1_0) list.add("http_1_0", true);
    if (http.stall_time != usual.stall_time)
        list.add("http_transfer_timeout", http.stall_time.count());
    if (http.stall_rate != usual.stall_rate) list.add("http_transfer_timeout_bps", http.stall_rate);
    list.add("force_auth", http.proxy_auth);
    SettingList proxy;
    for (const auto& [kind, server] :
         {std::pair{"http", http.proxy.http}, {"socks", http.proxy.socks}}) {
        if (!server.applies()) continue;
        proxy.add(fmt::format("{}_server_name", kind), server.name);
        proxy.add(fmt::format("{}_server_port", kind), server.port);
    }
    proxy.add("no_proxy", http.proxy.exceptions);
    list.add("proxy_info", proxy);
}

void add_device_options(SettingList& list, const Options& options) {
    for (const DeviceMatch& device : options.ignored_gpus) {
        SettingList block;
        add_device_match(block, device);
        list.append("ignore_dev", block);
    }
    for (const GpuExclusion& exclusion : options.exclusions) {
        SettingList block;
        add_app_match(block, exclusion.work);
        add_device_match(block, exclusion.device);
        list.append("exclude_gpu", block);
    }
    for (const DeclaredDevices& declared : options.declared) {
        SettingList block;
        block.add("type", declared.type);
        block.add("count", declared.numbers.size());
        block.add("peak_flops", declared.peak_flops);
        block.add("non_gpu", !declared.are_gpus);
        list.append("coproc", block);
    }
}

void add_gpu_rules(SettingList& list, const GpuRules& rules) {
    if (rules.max_percent) list.add("max_percent", rules.max_percent->percent());
    if (rules.reserve_units == default_reserve) {
        list.add("reserve_compute_units", reserve_text(default_reserve));
    } else {
        list.add("reserve_compute_units", rules.reserve_units);
    }
    if (rules.sharing) list.add("sharing", name_of(*rules.sharing));
    list.add("lend", rules.lend);
    if (rules.enforce_with) list.add("enforce_with", name_of(*rules.enforce_with));
    if (rules.in_use_percent) list.add("in_use_percent", rules.in_use_percent->percent());
    list.add("desktop_fps", rules.desktop_fps);
    if (rules.hang_time) list.add("hang_seconds", rules.hang_time->count());
    for (const ShrinkRule& rule : rules.shrink_for) {
        SettingList block;
        block.add("program", rule.program);
        block.add("percent", rule.percent.percent());
        list.append("shrink_for", block);
    }
    for (const ProjectRule& rule : rules.projects) {
        SettingList block;
        block.add("url", rule.url);
        if (rule.percent) block.add("percent", rule.percent->percent());
        block.add("max_tasks", rule.max_tasks);
        if (rule.gpu_usage) block.add("gpu_usage", rule.gpu_usage->fraction());
        if (rule.enforce_with) block.add("enforce_with", name_of(*rule.enforce_with));
        list.append("project", block);
    }
}

SettingList partition_settings(const Policy& policy) {
    SettingList list;
    add_gpu_rules(list, policy.all_gpus);
    for (const DeviceRule& rule : policy.devices) {
        SettingList block;
        add_device_match(block, rule.device);
        add_gpu_rules(block, rule.rules);
        list.append("device", block);
    }
    for (const AppMatch& match : policy.needs_fp64) {
        SettingList block;
        add_app_match(block, match);
        list.append("needs_fp64", block);
    }
    if (policy.pin_cpus) list.add("pin_cpus", true);
    list.add("opencl_cpu_as_gpu", policy.cpu_poses_as);
    return list;
}

}  // namespace

SettingList understood(const Config& config) {
    SettingList options;
    add_flag_options(options, config.options);
    add_valued_options(options, config.options);
    add_http_options(options, config.options.http);
    add_device_options(options, config.options);
    SettingList list;
    list.add("options", options);
    list.add("gpu_partition", partition_settings(config.policy));
    return list;
}

}  // namespace divvy
