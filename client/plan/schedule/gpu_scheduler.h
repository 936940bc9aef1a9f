// Which tasks should hold each GPU, as if those that hold one now could leave at once.
#pragma once

#include <span>
#include <vector>

#include "plan/schedule/concurrency_limits.h"
#include "plan/schedule/slice_layout.h"

namespace divvy {

struct Booking {
    std::vector<int> slice_ids;  // empty for a task that should not run
    bool is_filler = false;
};

struct Turns {
    std::vector<Booking> bookings;  // by entry
    Occupancy occupancy;
    ConcurrencyLimits limits;
    std::vector<bool>
        is_contested;  // by bay: whether a task with a claim of its own was passed over
};

// `limits` holds what is set aside for other tasks.
Turns choose_turns(std::span<const RunnableTask> runnables, const Workload& load,
                   const Layout& layout, const ConcurrencyLimits& limits, const World& world);

// Why a task that is ready was not booked.
Wait reason_for(const RunnableTask& runnable, const Turns& turns, const Workload& load,
                const Layout& layout, Time now);

}  // namespace divvy
