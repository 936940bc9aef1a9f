// When a running task counts as stalled. Progress alone cannot tell, as many apps report little.
#pragma once

#include "model/state/task.h"

namespace divvy {

inline constexpr int most_stalls = 5;

// Whether it has moved on, made a checkpoint or used a CPU since `then`.
bool shows_life(const Progress& progress, const Effort& then);

// How long it may run without. That doubles with each stall, in case it only waits for something.
Seconds stall_patience(const Progress& progress);

}  // namespace divvy
