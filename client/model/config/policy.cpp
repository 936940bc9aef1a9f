#include "model/config/policy.h"

#include <algorithm>

#include "model/base/names.h"
#include "model/base/text.h"

namespace divvy {
namespace {

template <class Owner>
void apply_written(Owner& owner, const std::vector<WrittenOption>& options) {
    for (const auto& [option, value, line] : options) {
        option->set(owner, value);
        if constexpr (requires { owner.enforce_with_line; }) {
            if (option->name == "enforce_with") owner.enforce_with_line = line;
        }
    }
}

// Inheritance is no more than this: what is written later is stored later.
void lay_over(GpuSettings& settings, const GpuRules& over) {
    apply_written(settings, over.options);
    for (const WrittenBlock& block : over.projects) {
        const auto known = std::ranges::find_if(settings.projects, [&](const ProjectRule& each) {
            return same_project(each.url, block.subject);
        });
        ProjectRule& rule = known != settings.projects.end()
                                ? *known
                                : settings.projects.emplace_back(ProjectRule{block.subject});
        apply_written(rule, block.options);
        rule.line = block.line;
    }
    for (const WrittenBlock& block : over.shrink_for) {
        std::erase_if(settings.shrink_for, [&](const ShrinkRule& old) {
            return equal_ignoring_case(old.program, block.subject);
        });
        apply_written(settings.shrink_for.emplace_back(ShrinkRule{block.subject}), block.options);
    }
}

}  // namespace

std::string_view name_of(Sharing sharing) {
    return sharing_names.at(static_cast<std::size_t>(sharing));
}

std::string_view name_of(EnforceWith mechanism) {
    return enforce_with_names.at(static_cast<std::size_t>(mechanism));
}

GpuRules& GpuRules::set(std::string_view name, OptionValue value) {
    options.push_back({&policy_option(name), std::move(value)});
    return *this;
}

const BlockKind* block_of(const Option& option) {
    const auto kind = std::ranges::find(block_kinds, option.field.scope, &BlockKind::scope);
    return kind == block_kinds.end() ? nullptr : &*kind;
}

bool DeviceMatch::matches(const Gpu& gpu) const {
    // An id stays the same when GPUs are renumbered, so the type and number are then ignored.
    if (!id.empty()) {
        // People copy addresses from lspci, which leaves out the PCI domain 0000.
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
    GpuSettings settings;
    if (gpu.device.is_gpu || !gpu.is_declared()) lay_over(settings, all_gpus);
    for (const DeviceRule& rule : devices) {
        if (rule.device.matches(gpu)) lay_over(settings, rule.rules);
    }
    const int usual_reserve = gpu.device.drives_display == false ? 0 : 1;
    settings.reserve_is_default = settings.reserve_setting == auto_number;
    settings.reserve_units = settings.reserve_is_default ? usual_reserve : settings.reserve_setting;
    return settings;
}

bool Policy::sandboxes(std::string_view project_url, const Gpu* gpu) const {
    GpuSettings settings;
    lay_over(settings, all_gpus);
    for (const DeviceRule& rule : devices) {
        if (gpu != nullptr && rule.device.matches(*gpu)) lay_over(settings, rule.rules);
    }
    return settings.rule_for(project_url).sandbox.value_or(sandbox);
}

}  // namespace divvy
