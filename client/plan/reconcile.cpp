#include "plan/reconcile.h"

#include <algorithm>
#include <map>

namespace divvy {
namespace {

// A GPU task always quits, which frees its video memory. A CPU task stays in memory if the user
// prefers that, or if quitting would lose all of its work.
bool stays_in_memory(const Run& run, const World& world) {
    if (run.placement.seat) return false;
    const TaskId& id = run.placement.task;
    const Task& task = *world.state.project(id.project_url)->task(id.name);
    return world.preferences.leave_apps_in_memory || !task.progress->has_checkpoint();
}

}  // namespace

std::vector<Step> reconcile(const Plan& plan, const World& world) {
    std::map<TaskId, const Placement*> wanted;
    for (const Placement& placement : plan.placements) wanted[placement.task] = &placement;

    std::vector<Step> steps;
    for (const Run& run : world.runs) {
        const auto planned = wanted.extract(run.placement.task);
        if (run.phase == RunPhase::stopping) continue;
        if (planned.empty()) {
            if (!stays_in_memory(run, world)) {
                steps.push_back({Action::quit, run.placement});
            } else if (run.phase == RunPhase::running) {
                steps.push_back({Action::suspend, run.placement});
            }
        } else if (run.phase == RunPhase::suspended) {
            steps.push_back({Action::resume, *planned.mapped()});
        } else if (run.placement != *planned.mapped()) {
            steps.push_back({Action::adjust, *planned.mapped()});
        }
    }
    for (const auto& [id, placement] : wanted) steps.push_back({Action::start, *placement});
    std::ranges::stable_sort(steps, {}, &Step::action);
    return steps;
}

}  // namespace divvy
