#include "plan/forecast/deadlines.h"

#include <algorithm>

#include "state/rules/accounting.h"

namespace divvy {
namespace {

constexpr double allowance_for_error = 1.1;

// How fast a queue's work gets done.
struct Service {
    int resource = 0;        // the project's first queue for the same processor type
    double at_share = 0;     // instances that it gets at its resource share
    double at_most = 0;      // instances that it would get with top priority
    double app_tasks = 0;    // how many of the app's tasks can run at once
    bool is_narrow = false;  // a limit keeps it to half of `at_most` or less
    Seconds reserve{};       // how long before their deadlines its tasks should finish
    Seconds others_first{};  // the wait if all other projects' work came first
};

std::vector<std::vector<double>> parts_by_pool(const Forecast& ahead, const State& state) {
    std::vector<std::vector<double>> parts;
    parts.reserve(ahead.pools.all.size());
    for (int pool = 0; pool < ahead.pools.size(); ++pool) {
        const std::vector<bool> compete = projects_with_work_in(pool, ahead);
        parts.push_back(parts_of(ahead.pools[pool], compete, ahead.load.cards, state));
    }
    return parts;
}

bool need_the_same(const Queue& a, const Queue& b) {
    if (!a.uses_gpu() || !b.uses_gpu()) return a.uses_gpu() == b.uses_gpu();
    return a.version->gpu->type == b.version->gpu->type;
}

// Tasks should finish early, or one outage or a night with the computer off makes them late.
Seconds reserve_for(const Flow& flow, const Pools& pools, bool knows_uptime) {
    constexpr Seconds day = std::chrono::days{1};
    const Seconds allowed = std::max(flow.time_allowed, Seconds{0});
    const Pool& pool = pools[flow.pool_uses.front().pool];
    const double off = knows_uptime ? 1 - pool.evenness * pool.pace / pool.share : 1;
    return std::min(allowed / 10, day) + off * std::min(allowed / 4, day);
}

Service service_of(int index, const Forecast& ahead, const World& world,
                   const std::vector<std::vector<double>>& parts) {
    const State& state = world.state;
    const Workload& load = ahead.load;
    const Queue& queue = load.queues[index];
    const Flow& flow = ahead.flows[index];
    Service service{.resource = load.first_queue[queue.project],
                    .app_tasks = within_app_limit(flow.most_at_once, queue, load)};
    while (!need_the_same(load.queues[service.resource], queue)) ++service.resource;
    if (!flow.pool_uses.empty())
        service.reserve = reserve_for(flow, ahead.pools, is_uptime_known(state.uptime, world.now));
    for (const PoolUsage& use : flow.pool_uses) {
        service.at_most += ahead.pools[use.pool].instances;
        service.at_share += ahead.pools[use.pool].instances * parts[use.pool][queue.project];
    }
    const std::optional<int> in_project = state.projects[queue.project].app_config.max_concurrent;
    const double tasks =
        in_project ? std::min<double>(service.app_tasks, *in_project) : service.app_tasks;
    service.is_narrow = 2 * tasks * flow.footprint <= service.at_most;
    for (std::size_t i = 0; i < ahead.flows.size(); ++i) {
        const Flow& other = ahead.flows[i];
        if (load.queues[i].project != queue.project && other.work > Seconds{0} &&
            flow.shares_a_pool(other.pool_uses)) {
            service.others_first += other.work * other.footprint / service.at_most;
        }
    }
    return service;
}

// Estimates when each of a project's tasks would finish in EDF order.
class DeadlineCheck {
public:
    DeadlineCheck(Forecast& ahead, const World& world)
        : ahead_{ahead},
          world_{world},
          margin_{deadline_margin(world.preferences)},
          services_(ahead.flows.size()),
          on_resource_(ahead.flows.size()),
          in_app_(ahead.load.apps.size()),
          passed_on_(ahead.flows.size()),
          passed_on_narrowly_(ahead.flows.size()) {
        const std::vector<std::vector<double>> parts = parts_by_pool(ahead, world.state);
        for (int i = 0; i < std::ssize(ahead.flows); ++i) {
            if (ahead.flows[i].has_work()) services_[i] = service_of(i, ahead, world, parts);
        }
    }

    void check_project(int project) {
        std::vector<Candidate>& tasks = ahead_.load.tasks[project];
        const std::optional<int> most = world_.state.projects[project].app_config.max_concurrent;
        Seconds in_project{};
        bool is_any_pressed = false;
        for (Candidate& task : tasks) {
            if (!task.is_due || services_[task.queue].at_most <= 0) continue;
            in_project += weigh(task, most ? in_project / *most : Seconds{});
            is_any_pressed = is_any_pressed || task.pressure != Pressure::none;
        }
        for (auto task = tasks.rbegin(); is_any_pressed && task != tasks.rend(); ++task) {
            if (task->is_due && services_[task->queue].at_most > 0) pass_on(*task);
        }
    }

    Seconds least_slack = never.time_since_epoch();

private:
    // Sets the task's pressure, and returns its remaining run time.
    Seconds weigh(Candidate& task, Seconds wait_for_project) {
        Flow& flow = ahead_.flows[task.queue];
        const Service& service = services_[task.queue];
        Seconds& before = on_resource_[service.resource];
        Seconds& before_in_app = in_app_[ahead_.load.queues[task.queue].app];
        const Seconds own = task.remaining / flow.pace;
        const Seconds soonest =
            own + std::max({before / service.at_most, before_in_app / service.app_tasks,
                            wait_for_project});
        Seconds likely = soonest + service.others_first;
        if (service.at_share > 0) {
            const Seconds at_share =
                before / service.at_share + own * std::max(1.0, flow.footprint / service.at_share);
            likely = std::clamp(at_share, soonest, likely);
        }
        before += own * flow.footprint;
        before_in_app += own;

        const Seconds left = task.deadline - world_.now;
        flow.instances_needed = std::max(
            flow.instances_needed, allowance_for_error * before /
                                       std::max(left - margin_ - service.reserve / 2, Seconds{1}));
        if (!is_late(likely, left - service.reserve)) return own;
        task.pressure = is_late(soonest, left) ? Pressure::pressing : Pressure::at_risk;
        // Where other tasks fit beside it, a long task need not wait for those due before it. Nor
        // need a queue that a limit keeps from catching up on more instances.
        if (2 * flow.footprint <= service.at_most &&
            is_late(service.is_narrow ? soonest : own, left)) {
            task.pressure = Pressure::critical;
        }
        if (soonest < left) {
            flow.last_call =
                std::min(flow.last_call, task.deadline - allowance_for_error * soonest);
        }
        return own;
    }

    bool is_late(Seconds needed, Seconds left) {
        const Seconds slack = left - margin_ - allowance_for_error * needed;
        if (slack > Seconds{0}) least_slack = std::min(least_slack, slack);
        return slack <= Seconds{0};
    }

    void pass_on(Candidate& task) {
        const Service& service = services_[task.queue];
        Pressure& later = passed_on_[service.resource];
        task.pressure = std::max(task.pressure, later);
        later = std::min(task.pressure, Pressure::pressing);
        if (service.is_narrow) {
            Pressure& behind = passed_on_narrowly_[service.resource];
            task.pressure = behind = std::max(task.pressure, behind);
        }
        Flow& flow = ahead_.flows[task.queue];
        flow.pressure = std::max(flow.pressure, task.pressure);
        if (task.pressure != Pressure::none) flow.pressed_work += task.remaining / flow.pace;
    }

    Forecast& ahead_;
    const World& world_;
    Seconds margin_;
    std::vector<Service> services_;
    std::vector<Seconds> on_resource_;  // instance-seconds of the tasks seen so far
    std::vector<Seconds> in_app_;
    std::vector<Pressure> passed_on_;
    std::vector<Pressure> passed_on_narrowly_;
};

}  // namespace

Seconds deadline_margin(const Preferences& preferences) {
    return preferences.turn_length +
           std::min<Seconds>(preferences.work_buffer, std::chrono::days{1});
}

void weigh_deadlines(Forecast& ahead, const World& world) {
    DeadlineCheck check{ahead, world};
    for (int project = 0; project < std::ssize(ahead.load.tasks); ++project)
        check.check_project(project);
    // A running task may stay just clear of pressure for days, so the review has a minimum
    // interval. The margin allows for that.
    ahead.review_at = world.now + std::max(check.least_slack, world.preferences.turn_length / 4);
}

}  // namespace divvy
