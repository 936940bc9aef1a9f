#include "daemon/monitor/load_watch.h"

#include <algorithm>

#include "daemon/core/clock.h"
#include "host/process/child_process.h"
#include "model/base/text.h"

namespace divvy {

bool LoadWatch::exceeds(Share limit, const State& state) {
    constexpr Seconds sample_interval{5};
    if (limit.is_zero()) {
        *this = {};
        return false;
    }
    if (!sampled_at_ || steady_clock() - *sampled_at_ >= sample_interval) {
        const ProcessTable processes = ProcessTable::read();
        const int self = own_process_id();
        const Seconds own = processes.cpu_time_below(self) + processes.own_cpu_time_of(self);
        const CpuTimes before = std::exchange(times_, read_cpu_times());
        const Seconds others = times_.busy - before.busy - (own - std::exchange(own_time_, own)) -
                               take_time_in_containers(state);
        if (std::exchange(sampled_at_, steady_clock()) && times_.all > before.all) {
            load_before_ = std::exchange(load_, others / (times_.all - before.all));
        }
    }
    return std::max(load_, load_before_) > limit.fraction();
}

// Docker's containers are not among the client's descendants, so this goes by what apps report.
Seconds LoadWatch::take_time_in_containers(const State& state) {
    std::map<TaskId, Seconds> times;
    Seconds more{};
    for (const Project& project : state.projects) {
        for (const Task& task : project.tasks) {
            if (task.progress() == nullptr || !contains(task.plan_class, "docker")) continue;
            const Seconds time = times[project.id_of(task)] = task.progress()->current.cpu_time;
            const Seconds before =
                container_times_.try_emplace(project.id_of(task), time).first->second;
            more += std::max(Seconds{0}, time - before);
        }
    }
    container_times_ = std::move(times);
    return more;
}

}  // namespace divvy
