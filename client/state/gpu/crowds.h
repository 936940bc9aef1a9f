// A task that fails among tasks whose number Divvy has chosen is tried again without that crowd.
// How it then ends tells whether the number was to blame.
#pragma once

#include "model/config/gpu.h"
#include "model/state/state.h"

namespace divvy {

// For a task that has just failed on that GPU. `own_count` is the most tasks that its own app had
// there under <gpu_usage>auto. Says whether there was a crowd, which is then thinned out.
bool doubt_crowds(State& state, const TaskId& id, int own_count, const Gpu& gpu);

// Whether the app is to run one task at a time, while such a task is tried again.
bool is_in_doubt(const Tuning& tuning, const State& state);

// For each task that succeeds or fails for good.
void settle_doubts(State& state, const TaskId& id, bool has_succeeded);

}  // namespace divvy
