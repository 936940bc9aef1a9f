#include "plan/make_plan.h"

#include <algorithm>

#include "plan/candidates.h"
#include "plan/cpus.h"
#include "plan/seating.h"

namespace divvy {
namespace {

Plan with_gpu_tasks(Plan plan, std::vector<Candidate> unplaced, const World& world) {
    for (const Gpu& gpu : world.gpus) {
        if (gpu.is_used()) plan_gpu(gpu, unplaced, world, plan);
    }
    for (const Candidate& task : unplaced) {
        if (!task.version->gpu) continue;
        plan.waiting.try_emplace(task.id(), wait::NoGpu{task.version->gpu->type});
    }
    return plan;
}

// Says whether any task was given a GPU that had none.
bool decide_gpus(std::vector<Candidate>& candidates, const Plan& plan) {
    bool has_decided = false;
    for (const Placement& placement : plan.placements) {
        const auto task = std::ranges::find(candidates, placement.task, &Candidate::id);
        has_decided = has_decided || task->gpu_id.empty();
        task->gpu_id = placement.seat->gpu_id;
    }
    return has_decided;
}

}  // namespace

Plan make_plan(const World& world) {
    Plan held_back;
    held_back.valid_until = std::min(world.state.run_mode.next_change(world.now),
                                     world.state.gpu_mode.next_change(world.now));
    std::vector<Candidate> candidates = gather_candidates(world, held_back);

    // A task that starts on one GPU must not claim a slice or end a turn on another.
    Plan plan = with_gpu_tasks(held_back, candidates, world);
    while (world.gpus.size() > 1 && decide_gpus(candidates, plan)) {
        plan = with_gpu_tasks(held_back, candidates, world);
    }
    plan_cpus(candidates, world, plan);
    return plan;
}

}  // namespace divvy
