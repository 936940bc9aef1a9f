// Keeping the history of who held each GPU.
#pragma once

#include <span>
#include <vector>

#include "model/config/gpu.h"
#include "model/plan/plan.h"
#include "model/state/gpu_history.h"

namespace divvy {

// Counts `more` toward the period that `now` is in, and forgets periods that are too old.
void record_use(std::vector<GpuHistory>& histories, const Gpu& gpu, const ProjectUse& more,
                Time now);

// Counts what the sensors have read for the last `time`.
void record_sensors(std::vector<GpuHistory>& histories, const Gpu& gpu,
                    const SensorReadings& readings, Seconds time, Time now);

// The part of a slice's busy time that falls to `run`. Absent if projects mix in the slice, as the
// gate measures only their sum.
std::optional<Seconds> part_of_busy_time(Seconds busy, const Run& run, std::span<const Run> all);

// Adds what an earlier client has counted to what this one has.
void add_histories(std::vector<GpuHistory>& histories, std::vector<GpuHistory> earlier);

// With the periods that end after `since`.
std::vector<GpuHistory> history_since(std::vector<GpuHistory> histories, Time since);

}  // namespace divvy
