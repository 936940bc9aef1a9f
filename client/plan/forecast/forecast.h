// What will become of the work on hand: how long it keeps each device busy, and which tasks are
// late. Placing tasks and fetching them both go by this.
#pragma once

#include <array>
#include <vector>

#include "plan/forecast/pools.h"

namespace divvy {

// This moment, and the time up to each mark of the work buffer.
enum Horizon { at_once, to_low_mark, to_high_mark };
inline constexpr std::array horizons{at_once, to_low_mark, to_high_mark};

template <class T>
using ByHorizon = std::array<T, horizons.size()>;

// One queue's work.
struct Flow {
    std::vector<PoolUsage> pool_uses;
    double footprint = 1;     // of one task, over all its cards
    double pace = 1;          // the mean of its pools'
    double most_at_once = 0;  // tasks, by its pools and memory

    ByHorizon<double> busy{};  // how many of its tasks would be running, on average, if all could
    Seconds work{};            // for all of them, one after another
    Seconds time_allowed{};    // from arrival to deadline, for its last task
    Seconds time_left{};       // until that deadline
    std::vector<int> staying;  // by card: tasks that have begun there

    Pressure pressure = Pressure::none;  // of its most pressed task
    Seconds pressed_work{};
    Time last_call = never;  // to start, if no deadline that can be met is to be missed

    bool is_in(int pool) const;
};

// What the work on hand leaves of the pools.
struct Spare {
    std::vector<double> instances;
    std::vector<int> holders;  // the app, or -1; only `at_once`, and only where apps take turns
};

struct Forecast {
    Workload load;  // with each task's pressure
    Pools pools;
    std::vector<Flow> flows;  // by queue
    ByHorizon<Seconds> spans{};
    ByHorizon<Spare> spare;
    Time review_at = never;  // when a task that is left waiting may come under more pressure
};

// Work is taken as a fluid, so this costs the same for each task however many there are.
Forecast forecast(const World& world);

// A flow without work.
Flow flow_for(const Queue& queue, const Pools& pools, std::span<const Card> cards);

}  // namespace divvy
