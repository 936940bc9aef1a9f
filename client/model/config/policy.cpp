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

// Rules for all GPUs do not reach a declared device that is none.
std::vector<const GpuRules*> rules_for(const Policy& policy, const Gpu& gpu) {
    std::vector<const GpuRules*> all;
    if (gpu.device.is_gpu || !gpu.is_declared()) all.push_back(&policy.all_gpus);
    for (const DeviceRule& rule : policy.devices) {
        if (rule.device.matches(gpu)) all.push_back(&rule.rules);
    }
    return all;
}

GpuRules rules_of(const TemporaryLimit& limit) {
    const std::vector<WrittenOption> options{{limit.option, limit.value}};
    const BlockKind* const kind = block_of(*limit.option);
    if (kind == nullptr) return {options};
    GpuRules rules;
    (rules.*kind->blocks).push_back({limit.subject, options});
    return rules;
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

GpuSettings Policy::settings_for(const Gpu& gpu, std::span<const Override> overrides) const {
    GpuSettings settings;
    for (const GpuRules* rules : rules_for(*this, gpu)) lay_over(settings, *rules);
    for (const Override& each : overrides) lay_over(settings, each.rules);
    const bool may_drive_display = gpu.device.drives_display != false;
    settings.reserve_is_default = settings.reserve_setting == auto_number;
    settings.reserve_units =
        settings.reserve_is_default ? (may_drive_display ? 1 : 0) : settings.reserve_setting;
    settings.yields = settings.yield_setting.value_or(
        settings.desktop_fps ? settings.desktop_fps > 0.0 : may_drive_display);
    return settings;
}

std::vector<Override> Policy::overrides_at(const Gpu& gpu, LocalTime time) const {
    std::vector<Override> overrides;
    for (const GpuRules* rules : rules_for(*this, gpu)) {
        for (const auto& [hours, inner, line] : rules->during) {
            if (hours.covers(time)) overrides.push_back({inner, hours, hours.next_change(time)});
        }
    }
    for (const TemporaryLimit& limit : temporary) {
        const bool is_for_it =
            limit.gpu_id.empty() ? gpu.device.is_gpu || !gpu.is_declared() : limit.gpu_id == gpu.id;
        if (is_for_it && time.now < limit.until)
            overrides.push_back({rules_of(limit), std::nullopt, limit.until});
    }
    return overrides;
}

Time Policy::next_change(LocalTime time) const {
    Time next = never;
    const auto consider = [&](const GpuRules& rules) {
        for (const HoursRule& rule : rules.during)
            next = std::min(next, rule.hours.next_change(time));
    };
    consider(all_gpus);
    for (const DeviceRule& rule : devices) consider(rule.rules);
    for (const TemporaryLimit& limit : temporary) {
        if (limit.until > time.now) next = std::min(next, limit.until);
    }
    return next;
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
