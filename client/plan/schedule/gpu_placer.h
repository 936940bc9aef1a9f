// Placing GPU tasks: from the turns that should be to what can be done now without losing work.
#pragma once

#include <span>

#include "plan/limits/capacity.h"
#include "plan/schedule/concurrency_limits.h"

namespace divvy {

// What GPU tasks take that CPU tasks could otherwise have.
struct GpuClaims {
    ConcurrencyLimits limits;  // of those that should run
    Feed feed;
};

// Adds the GPUs' slices, placements and reasons to `plan`. `set_aside` is kept from GPU tasks.
// `busy` holds every task whose process is at work, and gets those that are to start.
GpuClaims plan_gpus(std::span<const RunnableTask> runnables, const Forecast& ahead,
                    const ConcurrencyLimits& set_aside, ConcurrencyLimits& busy, const World& world,
                    Plan& plan);

}  // namespace divvy
