// Keeping the history of who held each GPU.
#pragma once

#include <vector>

#include "model/gpu.h"
#include "model/gpu_history.h"
#include "model/project.h"

namespace divvy {

// Counts `held` toward the period that `now` is in, and forgets periods that are too old.
void record_use(std::vector<GpuHistory>& histories, const Gpu& gpu, const Project& project,
                Seconds held, Time now);

// With the periods that end after `since`.
std::vector<GpuHistory> history_since(std::vector<GpuHistory> histories, Time since);

}  // namespace divvy
