// Turns the GPU scheduler's choice into the starts and preemptions that lose no work now.
#pragma once

#include <span>

#include "plan/limits/capacity.h"
#include "plan/schedule/concurrency_limits.h"

namespace divvy {

// What GPU tasks take that CPU tasks could otherwise have.
struct GpuClaims {
    ConcurrencyLimits limits;  // counts the GPU tasks that should run
    FeederCpus feed;
};

// Adds the GPUs' slices, placements and reasons to `plan`. GPU tasks may not use what `set_aside`
// counts. `busy` counts every task whose process is computing, and gains those that start.
GpuClaims plan_gpus(std::span<const RunnableTask> jobs, const Forecast& ahead,
                    const ConcurrencyLimits& set_aside, ConcurrencyLimits& busy, const World& world,
                    Plan& plan);

}  // namespace divvy
