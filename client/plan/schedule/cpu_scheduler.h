// Schedules CPU tasks on the CPUs that GPU tasks leave free.
#pragma once

#include <span>

#include "plan/schedule/gpu_placer.h"

namespace divvy {

// Adds CPU tasks' placements and reasons to `plan`, and says which of the others stay in memory.
// `busy` is as for plan_gpus.
void plan_cpus(std::span<const RunnableTask> jobs, const Forecast& ahead, const GpuClaims& gpus,
               ConcurrencyLimits& busy, const World& world, Plan& plan);

}  // namespace divvy
