// The planner: what should run where, and why the rest waits.
#pragma once

#include "plan/forecast/forecast.h"

namespace divvy {

// The plan holds until the world changes or `valid_until` passes.
Plan make_plan(const World& world, const Forecast& ahead);

// Why a task with work left has no placement in `plan`, which must be of this world. `queue` is
// null for a task without an app version.
Wait wait_of(const Task& task, const Project& project, const Queue* queue, const Plan& plan,
             Time now);

// Null if it has no app version.
const Queue* queue_of(const Task& task, const Project& project, const Workload& load,
                      const State& state);

}  // namespace divvy
