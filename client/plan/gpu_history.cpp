#include "plan/gpu_history.h"

#include <algorithm>
#include <cmath>

namespace divvy {

void record_use(std::vector<GpuHistory>& histories, const Gpu& gpu, const Project& project,
                Seconds held, Time now) {
    auto history = std::ranges::find(histories, gpu.id, &GpuHistory::id);
    if (history == histories.end()) history = histories.insert(history, {gpu.id});
    const Time start{history_period * std::floor(now.time_since_epoch() / history_period)};
    std::vector<UsePeriod>& periods = history->periods;
    if (periods.empty() || periods.back().start != start) {
        history->label = gpu.label();
        history->name = gpu.device.name;
        // A clock that was set back leaves periods in the future.
        std::erase_if(periods, [&](const UsePeriod& period) {
            return period.start > start || period.start <= start - history_length;
        });
        if (periods.empty() || periods.back().start != start) periods.push_back({start});
    }
    std::vector<ProjectUse>& uses = periods.back().uses;
    auto use = std::ranges::find(uses, project.url, &ProjectUse::project_url);
    if (use == uses.end()) use = uses.insert(use, {project.url, project.display_name()});
    use->held += held;
}

std::vector<GpuHistory> history_since(std::vector<GpuHistory> histories, Time since) {
    for (GpuHistory& history : histories) {
        std::erase_if(history.periods, [&](const UsePeriod& period) {
            return period.start + history_period <= since;
        });
    }
    return histories;
}

}  // namespace divvy
