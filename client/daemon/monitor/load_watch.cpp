#include "daemon/monitor/load_watch.h"

#include <algorithm>

#include "daemon/core/clock.h"
#include "host/process/child_process.h"

namespace divvy {
namespace {

// A container's processes are its engine's, and its wrapper tells of their time too seldom. So it
// is taken to use the CPUs that it was given.
double cpus_of_containers(const State& state) {
    double cpus = 0;
    for (const Project& project : state.projects) {
        if (std::ranges::count(project.versions, Guest::container, &AppVersion::guest) == 0)
            continue;
        for (const Task& task : project.tasks) {
            const AppVersion* const version =
                task.is<task_state::Running>() ? project.version_of(task) : nullptr;
            if (version != nullptr && version->guest() == Guest::container)
                cpus += project.app_config.usage_of(*version).cpus;
        }
    }
    return cpus;
}

Seconds growth(const ProcessTable::OwnTime& before, const ProcessTable::OwnTime& now) {
    Seconds more = std::max(Seconds{0}, now.of_client - before.of_client);
    for (const auto& [id, time] : now.outside) {
        const auto known = before.outside.find(id);
        more += known != before.outside.end() ? time - known->second : time;
    }
    return more;
}

}  // namespace

bool LoadWatch::exceeds(Share limit, const State& state, std::span<const TaskTree> trees) {
    constexpr Seconds sample_interval{5};
    if (limit.is_zero()) {
        *this = {};
        return false;
    }
    const Seconds now = steady_clock();
    if (!sampled_at_ || now - *sampled_at_ >= sample_interval) {
        const ProcessTable::OwnTime own_before =
            std::exchange(own_, ProcessTable::read().own_time(own_process_id(), trees));
        const CpuTimes before = std::exchange(times_, read_cpu_times());
        const Seconds others = times_.busy - before.busy - growth(own_before, own_) -
                               cpus_of_containers(state) * (now - sampled_at_.value_or(now));
        if (std::exchange(sampled_at_, now) && times_.all > before.all)
            load_before_ = std::exchange(load_, others / (times_.all - before.all));
    }
    return std::max(load_, load_before_) > limit.fraction();
}

}  // namespace divvy
