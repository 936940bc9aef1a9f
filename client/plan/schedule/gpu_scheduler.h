// Chooses the tasks that should run on each GPU, as if running ones could be preempted at once.
#pragma once

#include <span>
#include <vector>

#include "plan/schedule/concurrency_limits.h"
#include "plan/schedule/slice_layout.h"

namespace divvy {

// The slices chosen for one task.
struct Booking {
    std::vector<int> slice_ids;  // empty for a task that should not run
    bool is_filler = false;
};

struct Turns {
    std::vector<Booking> bookings;  // by position in the run list
    Occupancy occupancy;
    ConcurrencyLimits limits;
    std::vector<bool> is_contested;  // by slice: a task that wants a turn there was passed over
};

// `limits` holds what is set aside for other tasks.
Turns choose_turns(std::span<const RunnableTask> jobs, const Workload& load, const Layout& layout,
                   const ConcurrencyLimits& limits, const World& world);

// Why a ready task was not chosen.
Wait reason_for(const RunnableTask& job, const Turns& turns, const Workload& load,
                const Layout& layout, Time now);

}  // namespace divvy
