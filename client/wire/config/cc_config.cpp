#include "wire/config/cc_config.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <numeric>
#include <sstream>

#include "model/base/text.h"
#include "model/state/app.h"
#include "wire/config/gpu_partition.h"
#include "wire/config/schemas.h"
#include "wire/config/settings_reader.h"
#include "wire/config/unparsed_elements.h"
#include "wire/records/fields.h"

namespace divvy {
namespace {

// Stock options that are valid but that nothing in Divvy acts on.
// clang-format off
constexpr auto inert_options = std::to_array<std::string_view>({
    "allow_gui_rpc_get", "client_download_url", "client_new_version_text",
    "client_version_check_url", "disallowed_wsl", "dont_contact_ref_site", "dont_use_wsl",
    "fetch_on_update", "lower_client_priority", "max_overdue_days", "max_stderr_file_size",
    "max_stdout_file_size", "network_test_url", "no_opencl", "no_rdp_check", "os_random_only",
    "run_apps_manually", "stderr_head", "unsigned_apps_ok", "use_certs", "use_certs_only"});
// clang-format on

// A stock manager saves every option, most of them as it found them. Those need no mention.
bool asks_for_something(const XmlElement& element) {
    if (element.is("max_overdue_days") && parse_number(element.text()) < 0.0) return false;
    return element.is_self_closing() || !element.children().empty() ||
           (!element.text().empty() && parse_number(element.text()) != 0.0);
}

void warn_of_inert(const std::vector<XmlElement>& elements, std::string_view kind,
                   Problems& problems) {
    std::vector<std::string> names;
    XmlElement first;
    for (const XmlElement& element : elements) {
        if (std::ranges::count(names, element.name()) > 0) continue;
        names.emplace_back(element.name());
        if (!first || element.line() < first.line()) first = element;
    }
    if (names.empty()) return;
    problems.push_back(first.problem(
        Severity::warning, fmt::format("these {} have no effect in this version of Divvy: {}", kind,
                                       join(names, ", "))));
}

void read_exclusion(const XmlElement& block, Options& options, Problems& problems) {
    SettingsReader in{block, problems};
    if (block.children().empty() && in.is_blank(block)) return;
    const std::optional<std::string> url = in.required_text("url");
    const std::string type = in.text("type").value_or("");
    const GpuExclusion rule{{url.value_or(""), in.text("app").value_or("")},
                            {.type = known_gpu_type(type).value_or(type)}};
    std::vector<int> numbers = in.integers("device_num", -1, 999);
    if (numbers.empty() && block.child("device_num").text().empty()) numbers = {-1};
    in.warn_of_the_rest();
    if (!url) return;
    for (const int number : numbers) {
        options.exclusions.push_back(rule);
        if (number >= 0) options.exclusions.back().device.number = number;
    }
}

// Empty if they are not `count` different numbers.
std::vector<int> device_numbers_in(const std::string& text, int count) {
    std::vector<int> numbers;
    std::istringstream words{replace_all(text, ",", " ")};
    for (std::string word; words >> word;) {
        const int number = parse_integer(word).value_or(-1);
        if (number < 0 || std::ranges::count(numbers, number) > 0) return {};
        numbers.push_back(number);
    }
    return std::ssize(numbers) == count ? numbers : std::vector<int>{};
}

void read_coproc(const XmlElement& block, Options& options, Problems& problems) {
    SettingsReader in{block, problems};
    if (block.children().empty() && in.is_blank(block)) return;
    const std::string type = in.required_text("type").value_or("");
    const int count = in.integer("count", 0, 64).value_or(1);
    DeclaredDevices declared{.type = known_gpu_type(type).value_or(type),
                             .numbers = std::vector<int>(count),
                             .peak_flops = in.number("peak_flops", 0, 1e20),
                             .are_gpus = !in.flag("non_gpu").value_or(false),
                             .line = block.line()};
    if (declared.peak_flops == 0.0) declared.peak_flops.reset();
    std::iota(declared.numbers.begin(), declared.numbers.end(), 0);
    if (const std::optional<std::string> listed = in.text("device_nums")) {
        declared.numbers = device_numbers_in(*listed, count);
        if (declared.numbers.empty()) {
            in.reject(block.child("device_nums"),
                      fmt::format("{} different numbers, as <count> says", count));
        }
    }
    // A stock manager saves these along with the rest.
    for (const char* name : {"coproc_opencl", "req_secs", "req_instances", "estimated_delay"})
        in.blocks(name);
    in.warn_of_the_rest();
    if (type == cpu_resource)
        return in.reject(block.child("type"), "a name other than that of the CPU");
    if (std::ranges::count(options.declared, declared.type, &DeclaredDevices::type) > 0) {
        return in.warn(block, fmt::format("this second <coproc> of type {} is ignored", type));
    }
    if (!type.empty()) options.declared.push_back(declared);
}

std::vector<std::string> texts_of(SettingsReader& in, std::string_view name) {
    std::vector<std::string> texts;
    for (const XmlElement& element : in.blocks(name)) {
        if (!in.is_blank(element)) texts.push_back(element.text());
    }
    return texts;
}

void read_planning_options(SettingsReader& in, Options& options, Problems& problems) {
    options.fetch_minimal_work = in.flag("fetch_minimal_work").value_or(false);
    options.prioritize_gpu = in.flag("prioritize_gpu").value_or(false);
    options.dont_suspend_nci = in.flag("dont_suspend_nci").value_or(false);
    options.start_delay = Seconds{in.number("start_delay", 0, 1e9).value_or(0)};
    if (const double days = in.number("rec_half_life_days", -1, 1e9).value_or(0); days > 0) {
        options.rec_half_life = days * std::chrono::days{1};
    }
    options.exclusive_programs = texts_of(in, "exclusive_app");
    options.exclusive_gpu_programs = texts_of(in, "exclusive_gpu_app");
    for (const XmlElement& element : in.blocks("exclude_gpu")) {
        read_exclusion(element, options, problems);
    }
    for (const XmlElement& element : in.blocks("coproc")) read_coproc(element, options, problems);
}

void read_server_options(SettingsReader& in, Options& options) {
    for (const auto& [name, member] :
         {std::pair{"skip_cpu_benchmarks", &Options::skip_cpu_benchmarks},
          {"dont_use_vbox", &Options::dont_use_vbox},
          {"dont_use_docker", &Options::dont_use_docker},
          {"dont_use_podman", &Options::dont_use_docker},
          {"vbox_window", &Options::vbox_window},
          {"no_alt_platform", &Options::no_alt_platform},
          {"suppress_net_info", &Options::suppress_net_info},
          {"no_disk_usage", &Options::no_disk_usage},
          {"allow_multiple_clients", &Options::allow_multiple_clients},
          {"no_info_fetch", &Options::no_info_fetch},
          {"disallow_attach", &Options::disallow_attach}}) {
        if (in.flag(name).value_or(false)) options.*member = true;
    }
    options.alt_platforms = texts_of(in, "alt_platform");
    options.device_name = in.text("device_name").value_or("");
    options.max_tasks_reported = in.integer("max_tasks_reported", 0, 1'000'000).value_or(0);
    options.save_stats_days =
        in.integer("save_stats_days", 0, 1'000'000).value_or(options.save_stats_days);
}

void read_control_options(SettingsReader& in, Options& options) {
    for (const auto& [name, member] :
         {std::pair{"allow_remote_gui_rpc", &Options::allow_remote_gui_rpc},
          {"simple_gui_only", &Options::simple_gui_only},
          {"abort_jobs_on_exit", &Options::abort_jobs_on_exit},
          {"exit_after_finish", &Options::exit_after_finish},
          {"exit_before_start", &Options::exit_before_start}}) {
        options.*member = in.flag(name).value_or(false);
    }
    options.max_event_log_lines =
        in.integer("max_event_log_lines", 0, 1'000'000'000).value_or(options.max_event_log_lines);
}

void read_network_options(SettingsReader& in, Options& options, Problems& problems) {
    // A 0 would stop every transfer, so it stands for the default.
    const auto count = [&](std::string_view name, int usual) {
        const int value = in.integer(name, 0, 1'000'000'000).value_or(0);
        return value > 0 ? value : usual;
    };
    options.dont_check_file_sizes = in.flag("dont_check_file_sizes").value_or(false);
    options.max_file_xfers = count("max_file_xfers", options.max_file_xfers);
    options.max_file_xfers_per_project =
        count("max_file_xfers_per_project", options.max_file_xfers_per_project);
    HttpOptions& http = options.http;
    http.stall_time =
        Seconds{count("http_transfer_timeout", static_cast<int>(http.stall_time.count()))};
    http.stall_rate = count("http_transfer_timeout_bps", http.stall_rate);
    http.is_http_1_0 = in.flag("http_1_0").value_or(false);
    http.proxy_auth = lower_case(in.text("force_auth").value_or(""));
    for (const XmlElement& block : in.blocks("proxy_info")) {
        warn_of_unparsed(block, problems);
        http.proxy = read_record<Proxy>(block, problems, fields::proxy);
        // In this file a setting is on by being there.
        http.proxy.http.is_used = http.proxy.socks.is_used = true;
        http.proxy.uses_http_login = !http.proxy.http.user.empty();
    }
}

Options read_options(const XmlElement& block, Problems& problems) {
    SettingsReader in{block, problems};
    Options options{
        .use_all_gpus = in.flag("use_all_gpus").value_or(false),
        .no_gpus = in.flag("no_gpus").value_or(false),
        .no_priority_change = in.flag("no_priority_change").value_or(false),
        .report_results_immediately = in.flag("report_results_immediately").value_or(false),
        .exit_when_idle = in.flag("exit_when_idle").value_or(false),
        .ncpus = in.integer("ncpus", -1, 100'000).value_or(-1),
        .process_priority = in.integer("process_priority", -1, 5).value_or(-1),
        .process_priority_special = in.integer("process_priority_special", -1, 5).value_or(-1)};
    for (const auto& [name, type] : {std::pair{"ignore_nvidia_dev", nvidia_type},
                                     {"ignore_cuda_dev", nvidia_type},
                                     {"ignore_ati_dev", amd_type},
                                     {"ignore_intel_dev", intel_type},
                                     {"ignore_apple_dev", apple_type}}) {
        for (const int number : in.integers(name, 0, 999)) {
            options.ignored_gpus.push_back({.type = std::string{type}, .number = number});
        }
    }
    options.ignored_terminals = texts_of(in, "ignore_tty");
    read_planning_options(in, options, problems);
    read_server_options(in, options);
    read_control_options(in, options);
    read_network_options(in, options, problems);

    std::vector<XmlElement> inert;
    for (const std::string_view name : inert_options) {
        std::ranges::copy_if(in.blocks(name), std::back_inserter(inert), asks_for_something);
    }
    warn_of_inert(inert, "options", problems);
    for (const XmlElement& element : in.blocks("gpu_partition")) {
        in.warn(element, "<gpu_partition> is ignored here; it belongs directly in <cc_config>");
    }
    in.warn_of_the_rest();
    return options;
}

// The log always has what three of the flags stand for, and never what the others do.
void check_log_flags(const XmlElement& block, Problems& problems) {
    warn_of_unparsed(block, problems);
    std::vector<XmlElement> flags = block.children();
    std::erase_if(flags, [](const XmlElement& flag) {
        const bool is_on = flag.is("task") || flag.is("file_xfer") || flag.is("sched_ops");
        const auto is_its_place = [&](const ElementPlace& place) {
            return place.parent == "log_flags" && flag.is(place.name);
        };
        return asks_for_something(flag) == is_on ||
               std::ranges::none_of(places_under("cc_config"), is_its_place);
    });
    warn_of_inert(flags, "log flags", problems);
}

XmlElement only_block(SettingsReader& in, std::string_view name, Problems& problems) {
    const std::vector<XmlElement> blocks = in.blocks(name);
    if (blocks.size() > 1) {
        problems.push_back(blocks[1].problem(
            Severity::error, fmt::format("a second <{}>; move its settings into the one on line {}",
                                         name, blocks[0].line())));
    }
    return blocks.empty() ? XmlElement{} : blocks.front();
}

}  // namespace

Parsed<Config> read_cc_config(std::string_view bytes, const std::string& file) {
    Parsed<Config> result;
    if (trim(bytes).empty()) return result;
    const XmlDocument::Loaded document = XmlDocument::from_user(bytes, "cc_config", file);
    if (!document) return {{}, {document.error()}};

    Problems& problems = result.problems;
    SettingsReader in{document->root(), problems};
    result.value.options = read_options(only_block(in, "options", problems), problems);
    result.value.policy = read_gpu_partition(only_block(in, "gpu_partition", problems), problems);
    for (const XmlElement& block : in.blocks("log_flags")) check_log_flags(block, problems);
    in.warn_of_the_rest();
    std::ranges::stable_sort(problems, {}, &Problem::line);
    return result;
}

}  // namespace divvy
