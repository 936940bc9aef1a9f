#include "model/state/app_config.h"

#include <algorithm>

namespace divvy {

const AppRule* AppConfig::rule_for(std::string_view app_name) const {
    const auto rule = std::ranges::find(apps, app_name, &AppRule::name);
    return rule == apps.end() ? nullptr : &*rule;
}

Usage AppConfig::usage_of(const AppVersion& version) const {
    Usage usage{.cpus = version.cpus, .gpus = version.gpu ? version.gpu->count : Share{}};
    const auto lay_over = [&](std::optional<double> cpus, std::optional<Share> gpus) {
        if (cpus) usage = {*cpus, true, usage.gpus};
        if (gpus && version.gpu) usage.gpus = *gpus;
    };
    if (const AppRule* rule = rule_for(version.app_name); rule != nullptr && version.gpu) {
        lay_over(rule->cpu_usage, rule->gpu_usage);
    }
    for (const VersionRule& rule : versions) {
        if (rule.matches(version)) lay_over(rule.cpus, rule.gpus);
    }
    return usage;
}

AppVersion AppConfig::applied_to(AppVersion version) const {
    const Usage usage = usage_of(version);
    version.cpus = usage.cpus;
    if (version.gpu) version.gpu->count = usage.gpus;
    for (const VersionRule& rule : versions) {
        if (rule.matches(version) && !rule.command_line.empty()) {
            version.command_line = rule.command_line;
        }
    }
    return version;
}

}  // namespace divvy
