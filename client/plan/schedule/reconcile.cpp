#include "plan/schedule/reconcile.h"

#include <algorithm>

namespace divvy {

std::vector<Step> reconcile(const Plan& plan, const World& world) {
    const auto name_of = [](const Placement* placement) -> const std::string& {
        return placement->task.name;
    };
    std::vector<const Placement*> wanted;
    wanted.reserve(plan.placements.size());
    for (const Placement& placement : plan.placements) wanted.push_back(&placement);
    std::ranges::sort(wanted, {}, name_of);

    std::vector<Step> steps;
    std::vector<bool> has_process(plan.placements.size());
    for (const Run& run : world.runs) {
        const TaskId& id = run.placement.task;
        const auto namesakes = std::ranges::lower_bound(wanted, id.name, {}, name_of);
        const auto namesakes_end = std::ranges::upper_bound(wanted, id.name, {}, name_of);
        const auto planned = std::ranges::find(namesakes, namesakes_end, id, &Placement::task);
        if (planned != namesakes_end) has_process[*planned - plan.placements.data()] = true;
        if (run.phase == RunPhase::stopping) continue;
        if (planned == namesakes_end) {
            if (!plan.paused.contains(run.placement.task)) {
                steps.push_back({Action::quit, run.placement});
            } else if (run.phase == RunPhase::running) {
                steps.push_back({Action::suspend, run.placement});
                steps.back().placement.since = world.now;
                steps.back().placement.leaving = false;
            }
        } else if (run.phase == RunPhase::suspended) {
            steps.push_back({Action::resume, **planned});
        } else if (run.placement != **planned) {
            steps.push_back({Action::adjust, **planned});
        }
    }
    for (std::size_t i = 0; i < has_process.size(); ++i) {
        if (!has_process[i]) steps.push_back({Action::start, plan.placements[i]});
    }
    std::ranges::stable_sort(steps, {}, &Step::action);
    return steps;
}

}  // namespace divvy
