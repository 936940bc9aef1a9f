#include "wire/config/gpu_partition.h"

#include "wire/config/settings_reader.h"

namespace divvy {
namespace {

std::optional<ShrinkRule> read_shrink_rule(const XmlElement& block, Problems& problems) {
    SettingsReader in{block, problems};
    const std::optional<std::string> program = in.required_text("program");
    const std::optional<Share> percent = in.percent("percent");
    if (!block.child("percent")) in.required_text("percent");
    in.warn_of_the_rest();
    return program && percent ? std::optional{ShrinkRule{*program, *percent}} : std::nullopt;
}

// For a GPU's rules and a project's alike.
void read_mechanism(SettingsReader& in, const XmlElement& block, auto& rules) {
    if (const auto mechanism = in.choice("enforce_with", enforce_with_names)) {
        rules.enforce_with = static_cast<EnforceWith>(*mechanism);
        rules.enforce_with_line = block.child("enforce_with").line();
    }
}

std::optional<ProjectRule> read_project(const XmlElement& block, Problems& problems) {
    SettingsReader in{block, problems};
    const std::optional<std::string> url = in.required_text("url");
    ProjectRule rule{.url = url.value_or(""),
                     .percent = in.percent("percent"),
                     .max_tasks = in.integer("max_tasks", 0, 1000),
                     .line = block.line()};
    // As elsewhere in BOINC, a limit of 0 is no limit.
    if (rule.max_tasks == 0) rule.max_tasks.reset();
    if (const auto usage = in.fraction("gpu_usage", 0.01, 1)) {
        rule.gpu_usage = Share::from_fraction(*usage);
    }
    read_mechanism(in, block, rule);
    in.warn_of_the_rest();
    return url ? std::optional{rule} : std::nullopt;
}

GpuRules read_rules(SettingsReader& in, const XmlElement& block, Problems& problems) {
    GpuRules rules{.max_percent = in.percent("max_percent"),
                   .reserve_units = in.integer_or_auto("reserve_compute_units", 0,
                                                       most_compute_units, default_reserve),
                   .lend = in.flag("lend"),
                   .in_use_percent = in.percent("in_use_percent"),
                   .desktop_fps = in.number("desktop_fps", 0, 1000)};
    if (const auto seconds = in.number("hang_seconds", 0, 1e6)) rules.hang_time = Seconds{*seconds};
    read_mechanism(in, block, rules);
    if (const auto sharing = in.choice("sharing", sharing_names)) {
        rules.sharing = static_cast<Sharing>(*sharing);
    }
    for (const XmlElement& element : in.blocks("project")) {
        if (const auto rule = read_project(element, problems)) rules.projects.push_back(*rule);
    }
    for (const XmlElement& element : in.blocks("shrink_for")) {
        if (const auto rule = read_shrink_rule(element, problems))
            rules.shrink_for.push_back(*rule);
    }
    return rules;
}

// A block that names its device wrongly is dropped whole, or it would apply to other devices.
std::optional<DeviceRule> read_device(const XmlElement& block, Problems& problems) {
    SettingsReader in{block, problems};
    DeviceRule rule{.device = {in.text("id").value_or(""), in.gpu_type("type").value_or(""),
                               in.integer("device_num", 0, 63)},
                    .rules = read_rules(in, block, problems),
                    .line = block.line()};
    in.warn_of_the_rest();
    const auto is_given = [&](std::string_view name) { return !block.child(name).text().empty(); };
    if ((is_given("type") && rule.device.type.empty()) ||
        (is_given("device_num") && !rule.device.number)) {
        return std::nullopt;
    }
    if (rule.device.text().empty()) {
        problems.push_back(
            block.problem(Severity::error,
                          "<device> names no device; give it an <id>, or a <type> and "
                          "<device_num>"));
        return std::nullopt;
    }
    return rule;
}

}  // namespace

Policy read_gpu_partition(const XmlElement& element, Problems& problems) {
    SettingsReader in{element, problems};
    Policy policy{.all_gpus = read_rules(in, element, problems),
                  .cpu_poses_as = in.gpu_type("opencl_cpu_as_gpu").value_or("")};
    for (const XmlElement& block : in.blocks("device")) {
        if (const auto rule = read_device(block, problems)) policy.devices.push_back(*rule);
    }
    for (const XmlElement& block : in.blocks("needs_fp64")) {
        SettingsReader need{block, problems};
        const std::string app = need.text("app").value_or("");
        if (const auto url = need.required_text("url")) policy.needs_fp64.push_back({*url, app});
        need.warn_of_the_rest();
    }
    policy.pin_cpus = in.flag("pin_cpus").value_or(false);
    in.warn_of_the_rest();
    return policy;
}

}  // namespace divvy
