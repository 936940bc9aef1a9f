#include "model/config/policy.h"

#include <algorithm>

#include "model/base/names.h"
#include "model/base/text.h"

namespace divvy {
namespace {

void lay_over(std::vector<ProjectRule>& rules, const ProjectRule& over) {
    const auto rule = std::ranges::find_if(
        rules, [&](const ProjectRule& each) { return same_project(each.url, over.url); });
    if (rule == rules.end()) return rules.push_back(over);
    if (over.percent) rule->percent = over.percent;
    if (over.max_tasks) rule->max_tasks = over.max_tasks;
    if (over.gpu_usage) rule->gpu_usage = over.gpu_usage;
    if (over.enforce_with) rule->enforce_with = over.enforce_with;
    if (over.enforce_with) rule->enforce_with_line = over.enforce_with_line;
    rule->line = over.line;
}

void lay_over(GpuSettings& settings, const GpuRules& over) {
    settings.max_percent = over.max_percent.value_or(settings.max_percent);
    settings.reserve_units = over.reserve_units.value_or(settings.reserve_units);
    settings.sharing = over.sharing.value_or(settings.sharing);
    settings.lend = over.lend.value_or(settings.lend);
    settings.enforce_with = over.enforce_with.value_or(settings.enforce_with);
    if (over.enforce_with) settings.enforce_with_line = over.enforce_with_line;
    settings.in_use_percent = over.in_use_percent.value_or(settings.in_use_percent);
    if (over.desktop_fps) settings.desktop_fps = over.desktop_fps;
    settings.hang_time = over.hang_time.value_or(settings.hang_time);
    for (const ProjectRule& rule : over.projects) lay_over(settings.projects, rule);
    for (const ShrinkRule& rule : over.shrink_for) {
        std::erase_if(settings.shrink_for, [&](const ShrinkRule& old) {
            return equal_ignoring_case(old.program, rule.program);
        });
        settings.shrink_for.push_back(rule);
    }
}

}  // namespace

std::string_view name_of(Sharing sharing) {
    return sharing_names.at(static_cast<std::size_t>(sharing));
}

std::string_view name_of(EnforceWith mechanism) {
    return enforce_with_names.at(static_cast<std::size_t>(mechanism));
}

std::optional<Sharing> sharing_named(std::string_view name) {
    const auto found = std::ranges::find(sharing_names, lower_case(name));
    if (found == sharing_names.end()) return std::nullopt;
    return static_cast<Sharing>(found - sharing_names.begin());
}

std::string reserve_text(int units) {
    return units == default_reserve ? "auto" : std::to_string(units);
}

bool DeviceMatch::matches(const Gpu& gpu) const {
    // An id outlives the numbering, so it alone decides.
    if (!id.empty()) {
        // lspci leaves out the first domain.
        const std::string& address = gpu.device.pci_address;
        return equal_ignoring_case(id, gpu.id) || equal_ignoring_case(id, address) ||
               (address.starts_with("0000:") && equal_ignoring_case(id, address.substr(5)));
    }
    return (type.empty() || type == gpu.type) && number.value_or(gpu.number) == gpu.number;
}

std::string DeviceMatch::text() const {
    if (!id.empty()) return id;
    if (!number) return type;
    return (type.empty() ? "GPU" : type) + ' ' + std::to_string(*number);
}

bool AppMatch::matches(std::string_view project_url, std::string_view app_name) const {
    return (app.empty() || app == app_name) && same_project(url, project_url);
}

ProjectRule GpuSettings::rule_for(std::string_view url) const {
    const auto rule = std::ranges::find_if(
        projects, [&](const ProjectRule& each) { return same_project(each.url, url); });
    return rule == projects.end() ? ProjectRule{} : *rule;
}

GpuSettings Policy::settings_for(const Gpu& gpu) const {
    GpuSettings settings{.reserve_units = default_reserve};
    if (gpu.device.is_gpu || !gpu.is_declared()) lay_over(settings, all_gpus);
    for (const DeviceRule& rule : devices) {
        if (rule.device.matches(gpu)) lay_over(settings, rule.rules);
    }
    settings.reserve_is_default = settings.reserve_units == default_reserve;
    if (settings.reserve_is_default)
        settings.reserve_units = gpu.device.drives_display == false ? 0 : 1;
    return settings;
}

}  // namespace divvy
