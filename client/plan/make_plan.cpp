#include "plan/make_plan.h"

#include <algorithm>

#include "plan/candidates.h"
#include "plan/cpus.h"
#include "plan/seating.h"

namespace divvy {

Plan make_plan(const World& world) {
    Plan plan;
    plan.valid_until = std::min(world.state.run_mode.next_change(world.now),
                                world.state.gpu_mode.next_change(world.now));
    std::vector<Candidate> candidates = gather_candidates(world, plan);
    for (const Gpu& gpu : world.gpus) {
        if (gpu.is_used()) plan_gpu(gpu, candidates, world, plan);
    }
    for (const Candidate& task : candidates) {
        if (task.version->gpu)
            plan.waiting.try_emplace(task.id(), wait::NoGpu{task.version->gpu->type});
    }
    plan_cpus(candidates, world, plan);
    return plan;
}

}  // namespace divvy
