#include "divvy/sched/plan_class.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "pattern.h"
#include "xml_source.h"

namespace divvy::sched {
namespace {

constexpr double mebibyte = 1 << 20;
constexpr std::size_t longest_spec = 256 << 10;
constexpr int most_units = 4096;
constexpr int most_tasks_on_card = 64;

constexpr auto bounded_figures =
    std::to_array<std::string_view>({"core_client_version", "cuda_version", "driver_version",
                                     "libc_version", "nvidia_compcap", "opencl_version"});

constexpr auto matched_texts =
    std::to_array<std::string_view>({"cpu_model_regex", "cpu_vendor_regex", "os_regex"});

// These can refuse a host or change its fraction.
constexpr auto servers_conditions = std::to_array<std::string_view>({"docker",
                                                                     "exclude_vbox_version",
                                                                     "gpu_utilization_tag",
                                                                     "infeasible_random",
                                                                     "is64bit",
                                                                     "max_android_version",
                                                                     "max_batch",
                                                                     "max_cal_target",
                                                                     "max_opencl_driver_revision",
                                                                     "max_os_version",
                                                                     "max_vbox_version",
                                                                     "max_wu_id",
                                                                     "mem_usage_per_cpu_mb",
                                                                     "min_android_version",
                                                                     "min_batch",
                                                                     "min_boinc_wsl_distro_version",
                                                                     "min_cal_target",
                                                                     "min_metal_support",
                                                                     "min_ncpus",
                                                                     "min_opencl_driver_revision",
                                                                     "min_os_version",
                                                                     "min_vbox_version",
                                                                     "min_wu_id",
                                                                     "need_amd_libs",
                                                                     "need_ati_libs",
                                                                     "project_prefs_regex",
                                                                     "user_id",
                                                                     "virtualbox",
                                                                     "vm_accel_required",
                                                                     "without_opencl",
                                                                     "wsl"});

constexpr auto without_bearing = std::to_array<std::string_view>(
    {"avg_ncpus", "cal", "max_threads", "mem_usage_base_mb", "nthreads_cmdline",
     "project_prefs_default_true", "project_prefs_tag"});

template <class Names>
bool is_among(const Names& names, std::string_view name) {
    return std::ranges::find(names, name) != names.end();
}

std::string clients_name_for(const std::string& type) {
    if (type == "amd" || type == "ati") return "ATI";
    if (type == "nvidia") return "NVIDIA";
    if (type.starts_with("intel")) return "intel_gpu";
    return type == "apple" ? "apple_gpu" : type;
}

// One element of a class.
struct Setting {
    XmlSource& source;
    pugi::xml_node element;
    std::string name;

    double amount(double most = 1e18) const { return source.number(element, 0, most); }

    std::string pattern() const {
        std::string text = text_of(element);
        if (!matches(text, ""))
            source.fail(element, fmt::format("<{}> is not a regular expression", name));
        return text;
    }

    std::string gpu_type() const {
        std::string written = text_of(element);
        const std::string lower = lower_case(written);
        if (clients_name_for(lower) == lower && lower != "intel_gpu") return written;
        if (lower != written) {
            source.warn(element,
                        fmt::format(R"(BOINC's server knows this type only as "{}")", lower));
        }
        return clients_name_for(lower);
    }
};

// In the lower case that BOINC's server goes by.
std::string name_in_spec(XmlSource& source, pugi::xml_node element) {
    std::string name = lower_case(element.name());
    if (name != element.name() && !name.starts_with("divvy_")) {
        source.warn(element,
                    fmt::format("BOINC's server knows <{}> only as <{}>", element.name(), name));
    }
    return name;
}

// BOINC's sample file has "<x>1<x>", and projects have copied it. The server skips such an element.
std::string with_unclosed_marked(std::string text) {
    constexpr std::size_t none = std::string::npos;
    for (std::size_t open = text.find('<'); open != none; open = text.find('<', open + 1)) {
        const std::size_t close = text.find('>', open);
        const std::size_t next = text.find('<', open + 1);
        if (next == none || next < close || text.find_first_not_of(" \t\r\n", close + 1) == next)
            continue;
        const std::size_t length = close + 1 - open;
        if (text.compare(next, length, text, open, length) != 0) continue;
        text.insert(next + 1, "/");
        text.insert(close, R"( unclosed="")");
    }
    return text;
}

bool read_kind(const Setting& in, PlanClass& out) {
    if (in.name == "name")
        out.name = text_of(in.element);
    else if (in.name == "gpu_type")
        out.gpu_type = in.gpu_type();
    else if (in.name == "gpu_type_regex")
        out.gpu_type_pattern = in.pattern();
    else if (in.name == "opencl")
        out.opencl = in.source.flag(in.element);
    else if (in.name == "cuda")
        out.cuda = in.source.flag(in.element);
    else if (in.name == "double_precision_fp")
        out.fp64 = in.source.flag(in.element);
    else
        return false;
    return true;
}

bool read_size(const Setting& in, PlanClass& out) {
    const auto count = [&](int most) { return in.source.integer(in.element, 0, most); };
    if (in.name == "ngpus")
        out.gpus = in.source.number(in.element, -1000, 1000);
    else if (in.name == "min_gpu_ram_mb")
        out.least_memory = mebibyte * in.amount(1e7);
    else if (in.name == "gpu_ram_used_mb")
        out.memory_used = mebibyte * in.amount(1e7);
    else if (in.name == "divvy_units_used")
        out.units_used = count(most_units);
    else if (in.name == "divvy_min_units")
        out.least_units = count(most_units);
    else if (in.name == "divvy_max_tasks")
        out.most_tasks = count(most_tasks_on_card);
    else
        return false;
    return true;
}

bool read_speed(const Setting& in, PlanClass& out) {
    if (in.name == "min_gpu_peak_flops")
        out.peak_flops.least = in.amount();
    else if (in.name == "max_gpu_peak_flops")
        out.peak_flops.most = in.amount();
    else if (in.name == "gpu_peak_flops_scale")
        out.peak_flops_scale = in.amount();
    else if (in.name == "projected_flops_scale")
        out.projected_flops_scale = in.amount();
    else if (in.name == "cpu_frac")
        out.cpu_part = in.amount(1);
    else
        return false;
    return true;
}

bool read_condition(const Setting& in, PlanClass& out) {
    const bool is_least = in.name.starts_with("min_");
    const bool is_most = in.name.starts_with("max_") && in.name != "max_libc_version";
    if ((is_least || is_most) && is_among(bounded_figures, in.name.substr(4))) {
        constexpr int largest = std::numeric_limits<int>::max();
        Bounds& bounds = out.bounds[in.name.substr(4)];
        (is_least ? bounds.least : bounds.most) = in.source.integer(in.element, -largest, largest);
    } else if (is_among(matched_texts, in.name)) {
        out.patterns[in.name.substr(0, in.name.rfind('_'))] = in.pattern();
    } else if (in.name == "cpu_feature") {
        out.cpu_features.push_back(text_of(in.element));
    } else if (is_among(servers_conditions, in.name)) {
        if (!is_among(out.left_to_server, in.name)) out.left_to_server.push_back(in.name);
    } else {
        return is_among(without_bearing, in.name);
    }
    return true;
}

PlanClass read_class(XmlSource& source, pugi::xml_node element) {
    PlanClass result;
    for (const pugi::xml_node child : element.children()) {
        if (child.type() != pugi::node_element) continue;
        if (!child.attribute("unclosed").empty()) {
            source.warn(child,
                        fmt::format("<{0}> is closed by <{0}>, so it is skipped", child.name()));
            continue;
        }
        const Setting in{source, child, name_in_spec(source, child)};
        if (read_kind(in, result) || read_size(in, result) || read_speed(in, result)) continue;
        if (!read_condition(in, result))
            source.warn(child, fmt::format("<{}> is not known, and is skipped", child.name()));
    }
    if (result.name.empty()) source.fail(element, "this class has no <name>");
    if (!result.uses_gpu() && result.opencl) result.left_to_server.emplace_back("opencl");
    if (!result.uses_gpu() && result.units_used + result.least_units + result.most_tasks > 0)
        source.warn(element, "this class has no <gpu_type>, so Divvy's elements have no effect");
    return result;
}

}  // namespace

Reading<Spec> read_spec(std::string_view bytes, const std::string& file) {
    if (bytes.size() > longest_spec)
        return {
            {},
            fmt::format("{}:1: it is longer than the limit of {} KiB", file, longest_spec >> 10)};
    XmlSource source{with_unclosed_marked(std::string{bytes}), file, "plan_classes"};
    if (source.root().empty()) return source.finish(Spec{});
    if (bytes.starts_with("\xEF\xBB\xBF") || bytes.find('\0') != std::string_view::npos) {
        source.warn(source.root(),
                    "BOINC's server reads this file only as UTF-8 without a byte order mark");
    }
    name_in_spec(source, source.root());
    Spec spec;
    for (const pugi::xml_node child : source.root().children()) {
        if (child.type() != pugi::node_element) continue;
        if (name_in_spec(source, child) != "plan_class") {
            source.warn(child,
                        fmt::format("<{}> is outside any class, and is skipped", child.name()));
            continue;
        }
        PlanClass read = read_class(source, child);
        if (find_class(spec, read.name) != nullptr)
            source.warn(child, fmt::format("only the first class named {} counts", read.name));
        spec.push_back(std::move(read));
    }
    return source.finish(std::move(spec));
}

Reading<Spec> load_spec(const std::string& path) {
    const Reading<std::string> bytes = load_bytes(path);
    return bytes.error.empty() ? read_spec(bytes.value, path) : Reading<Spec>{{}, bytes.error};
}

const PlanClass* find_class(const Spec& spec, std::string_view name) {
    const auto found = std::ranges::find(spec, name, &PlanClass::name);
    return found == spec.end() ? nullptr : &*found;
}

}  // namespace divvy::sched
