// Which task is to blame for a hang or a lost GPU, and when it is given up.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/plan/plan.h"
#include "model/state/state.h"

namespace divvy {

enum class Strike { hang, lost_gpu };

// For a hang, or a loss of the GPU that no other task shared. Says whether the task is to fail.
// Otherwise its next try does without a mechanism in space.
bool strike_task(State& state, const TaskId& id, const GpuAssignment& assignment, const Gpu& gpu,
                 Strike strike);

// For tasks that lost a GPU together, while their progress is still that at which they ended. The
// driver does not say whose fault that was, so none is failed for it. If it happens again, one of
// them is given the GPU to itself until it is past that point, and this names it.
std::optional<TaskId> note_shared_loss(State& state, std::span<const TaskId> tasks);

// Whether no other task may start on its GPU while this one runs there.
bool runs_alone(const State& state, const TaskId& id);

}  // namespace divvy
