#include "plan/forecast/deadlines.h"

#include <algorithm>

namespace divvy {
namespace {

constexpr double allowance_for_error = 1.1;

// How fast a queue's work gets done.
struct Service {
    int resource = 0;        // the first queue of its project that needs the same one
    double at_share = 0;     // instances
    double at_most = 0;      // instances, if it came first
    double app_tasks = 0;    // at once
    bool is_narrow = false;  // a limit keeps it to half of `at_most` or less
    Seconds reserve{};       // by which its tasks should be early
    Seconds others_first{};  // the wait if all other projects' work came first
};

std::vector<std::vector<double>> parts_by_pool(const Forecast& ahead, const State& state) {
    std::vector<std::vector<double>> parts;
    for (int pool = 0; pool < ahead.pools.size(); ++pool) {
        std::vector<bool> compete(state.projects.size());
        for (std::size_t i = 0; i < ahead.flows.size(); ++i) {
            const Flow& flow = ahead.flows[i];
            if (flow.busy[at_once] > 0 && flow.is_in(pool))
                compete[ahead.load.queues[i].project] = true;
        }
        parts.push_back(parts_of(ahead.pools[pool], compete, ahead.load.cards, state));
    }
    return parts;
}

bool need_the_same(const Queue& a, const Queue& b) {
    if (!a.uses_gpu() || !b.uses_gpu()) return a.uses_gpu() == b.uses_gpu();
    return a.version->gpu->type == b.version->gpu->type;
}

// Work that is left to the last hour is lost to the first outage, or to a night with the computer
// off.
Seconds reserve_for(const Flow& flow, const Pools& pools) {
    constexpr Seconds day = std::chrono::days{1};
    const Seconds allowed = std::max(flow.time_allowed, Seconds{0});
    const Pool& pool = pools[flow.pool_uses.front().pool];
    return std::min(allowed / 10, day) + (1 - pool.pace / pool.share) * std::min(allowed / 4, day);
}

Service service_of(int index, const Forecast& ahead, const State& state,
                   const std::vector<std::vector<double>>& parts) {
    const Workload& load = ahead.load;
    const Queue& queue = load.queues[index];
    const Flow& flow = ahead.flows[index];
    Service service{.resource = load.first_queue[queue.project], .app_tasks = flow.most_at_once};
    while (!need_the_same(load.queues[service.resource], queue)) ++service.resource;
    if (const std::optional<int> most = load.apps[queue.app].max_concurrent) {
        service.app_tasks = std::min<double>(service.app_tasks, *most);
    }
    if (!flow.pool_uses.empty()) service.reserve = reserve_for(flow, ahead.pools);
    for (const PoolUsage& pool_use : flow.pool_uses) {
        service.at_most += ahead.pools[pool_use.pool].instances;
        service.at_share +=
            ahead.pools[pool_use.pool].instances * parts[pool_use.pool][queue.project];
    }
    const std::optional<int> in_project = state.projects[queue.project].app_config.max_concurrent;
    const double tasks =
        in_project ? std::min<double>(service.app_tasks, *in_project) : service.app_tasks;
    service.is_narrow = 2 * tasks * flow.footprint <= service.at_most;
    for (std::size_t i = 0; i < ahead.flows.size(); ++i) {
        const Flow& other = ahead.flows[i];
        const auto is_shared = [&](const PoolUsage& pool_use) { return flow.is_in(pool_use.pool); };
        if (load.queues[i].project != queue.project && other.work > Seconds{0} &&
            std::ranges::any_of(other.pool_uses, is_shared)) {
            service.others_first += other.work * other.footprint / service.at_most;
        }
    }
    return service;
}

// Follows the projects' tasks in the order of their deadlines.
class Walk {
public:
    Walk(Forecast& ahead, const World& world)
        : ahead_{ahead},
          world_{world},
          // A task may have to wait for a turn to end, and then for the network.
          margin_{world.preferences.turn_length +
                  std::min<Seconds>(world.preferences.work_buffer, std::chrono::days{1})},
          services_(ahead.flows.size()),
          on_resource_(ahead.flows.size()),
          in_app_(ahead.load.apps.size()),
          passed_on_(ahead.flows.size()),
          passed_on_narrowly_(ahead.flows.size()) {
        const std::vector<std::vector<double>> parts = parts_by_pool(ahead, world.state);
        for (int i = 0; i < std::ssize(ahead.flows); ++i) {
            if (ahead.flows[i].busy[at_once] > 0)
                services_[i] = service_of(i, ahead, world.state, parts);
        }
    }

    void follow(int project) {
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
    // Gives the time that it takes.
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
        if (!is_late(likely, left - service.reserve)) return own;
        task.pressure = is_late(soonest, left) ? Pressure::pressing : Pressure::at_risk;
        // Where others can run beside it, a long task need not wait for those due before it, nor
        // need a queue that cannot catch up by running wider.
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
    std::vector<Seconds> on_resource_;  // of one instance, for the tasks followed so far
    std::vector<Seconds> in_app_;
    std::vector<Pressure> passed_on_;
    std::vector<Pressure> passed_on_narrowly_;
};

}  // namespace

void weigh_deadlines(Forecast& ahead, const World& world) {
    Walk walk{ahead, world};
    for (int project = 0; project < std::ssize(ahead.load.tasks); ++project) walk.follow(project);
    // A running task may keep just clear of pressure for days, and the margin has room for this.
    ahead.review_at = world.now + std::max(walk.least_slack, world.preferences.turn_length / 4);
}

}  // namespace divvy
