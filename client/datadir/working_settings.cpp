#include "datadir/working_settings.h"

#include <algorithm>
#include <array>

#include "datadir/understood.h"
#include "model/base/text.h"

namespace divvy {
namespace {

constexpr auto working_options = std::to_array<std::string_view>(
    {"ncpus", "no_priority_change", "process_priority", "process_priority_special", "max_ncpus_pct",
     "niu_max_ncpus_pct", "cpu_usage_limit", "niu_cpu_usage_limit"});

std::string line_of(const Setting& setting) {
    if (setting.value) return fmt::format("{} = {}", setting.name, value_text(*setting.value));
    std::vector<std::string> members;
    std::ranges::transform(setting.members, std::back_inserter(members), line_of);
    return fmt::format("{} ({})", setting.name, join(members, ", "));
}

}  // namespace

std::vector<std::string> working_settings(const Config& config, const Preferences& preferences,
                                          const State& state) {
    std::vector<std::string> lines;
    const auto add = [&](const std::vector<Setting>& settings, bool takes_all,
                         const std::string& prefix = "") {
        for (const Setting& setting : settings) {
            if (takes_all || std::ranges::count(working_options, setting.name) > 0)
                lines.push_back(printable(prefix + line_of(setting)));
        }
    };
    const SettingList blocks = understood(config);
    for (const Setting& block : blocks.all()) add(block.members, block.name == "gpu_partition");
    add(understood(preferences).all(), false);
    for (const Project& project : state.projects)
        add(understood(project.app_config).all(), true, project.url + ' ');
    return lines;
}

}  // namespace divvy
