#include "plan/cpus.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <tuple>

namespace divvy {
namespace {

// As in stock BOINC, GPU tasks displace a CPU task only for each whole CPU that they need.
double cpus_feeding_gpus(const World& world, const Plan& plan) {
    double cpus = 0;
    for (const Placement& placement : plan.placements) {
        const Project& project = *world.state.project(placement.task.project_url);
        cpus += project.version_of(*project.task(placement.task.name))->cpus;
    }
    return std::floor(cpus);
}

double cpus_needed(const Candidate& task, double usable) {
    const App* const app = task.project->app(task.version->app_name);
    return app != nullptr && app->non_cpu_intensive ? 0 : std::min(task.version->cpus, usable);
}

struct Queue {
    std::deque<const Candidate*> tasks;
    double cpus_held = 0;

    // Running tasks keep their CPUs. A free one goes to the project that holds the fewest for its
    // resource share, and among equals to the one that has had the least work done.
    auto rank() const {
        const Project& project = *tasks.front()->project;
        const double share = std::max(project.resource_share, 1e-9);
        return std::tuple{!tasks.front()->is_in(RunPhase::running), project.resource_share <= 0,
                          cpus_held / share, project.recent_work / share};
    }
};

}  // namespace

void plan_cpus(std::span<const Candidate> candidates, const World& world, Plan& plan) {
    std::map<const Project*, Queue> queues;
    for (const Candidate& task : candidates) {
        if (!task.version->gpu) queues[task.project].tasks.push_back(&task);
    }
    const double usable = usable_cpus(world);
    double free = std::max(0.0, usable - cpus_feeding_gpus(world, plan));
    while (!queues.empty()) {
        const auto next = std::ranges::min_element(
            queues, {}, [](const auto& entry) { return entry.second.rank(); });
        Queue& queue = next->second;
        const Candidate& task = *queue.tasks.front();
        const double needed = cpus_needed(task, usable);
        const bool fits = needed <= free;
        if (task.is_in(RunPhase::stopping)) {
            plan.waiting.insert_or_assign(task.id(), wait::Stopping{});
        } else if (fits) {
            plan.placements.push_back({.task = task.id()});
        } else {
            plan.waiting.insert_or_assign(task.id(), wait::NoCpuFree{});
        }
        if (fits) {
            free -= needed;
            queue.cpus_held += needed;
        }
        queue.tasks.pop_front();
        if (queue.tasks.empty()) queues.erase(next);
    }
}

}  // namespace divvy
