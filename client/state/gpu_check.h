// Whose fault it is when GPU tasks end badly, and what becomes of them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/config/policy.h"
#include "state/gpu/suspects.h"
#include "state/task_transitions.h"

namespace divvy {

inline constexpr const char* lost_gpu_phrase = "the GPU was lost";

// Why the watchdog ended a task.
struct GpuFault {
    Strike kind = Strike::hang;
    std::string cause;
};

// The last try of a task that is in the state CheckingGpu.
struct EndedTry {
    TaskId task;
    GpuAssignment assignment;
    Time started;
    SlotContents slot;
    std::optional<GpuFault> fault;

    bool has_lost_gpu() const { return fault && fault->kind == Strike::lost_gpu; }
};

// The tries that ended on one GPU at about the same time. A hung one comes alone.
struct GpuCheck {
    std::vector<EndedTry> tries;
    const Gpu* gpu = nullptr;  // null if it is gone
    const Policy& policy;
};

// Each task that still waits for the check goes on, is tried again or fails.
Effects apply(State& state, const GpuCheck& check, Time now);

}  // namespace divvy
