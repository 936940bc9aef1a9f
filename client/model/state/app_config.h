// A project's app_config.xml. It is laid over what the project sent and never changes that, so
// taking a setting out undoes it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/state/app.h"

namespace divvy {

struct AppRule {
    std::string name;
    std::optional<int> max_concurrent;
    std::optional<bool> fraction_done_exact;
    bool report_immediately = false;
    std::optional<Share> gpu_usage;  // these two are for the app's GPU versions
    std::optional<double> cpu_usage;
    int line = 0;
};

struct VersionRule {
    std::string app_name;
    std::string plan_class;
    std::optional<double> cpus;
    std::optional<Share> gpus;
    std::string command_line;
    int line = 0;

    bool matches(const AppVersion& version) const {
        return app_name == version.app_name && plan_class == version.plan_class;
    }
};

// What one task counts for.
struct Usage {
    double cpus = 1;
    bool cpus_are_users_choice = false;
    Share gpus;
};

struct AppConfig {
    std::optional<int> max_concurrent;
    bool report_immediately = false;
    std::vector<AppRule> apps;  // one for each name
    std::vector<VersionRule> versions;

    bool is_empty() const {
        return !max_concurrent && !report_immediately && apps.empty() && versions.empty();
    }

    // Null if there is none.
    const AppRule* rule_for(std::string_view app_name) const;

    Usage usage_of(const AppVersion& version) const;
    AppVersion applied_to(AppVersion version) const;
};

}  // namespace divvy
