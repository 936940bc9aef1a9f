// Forecasts how long the work on hand keeps each device busy, and which tasks are late. Scheduling
// and work fetch both use it, as BOINC's use the round-robin simulation.
#pragma once

#include <array>
#include <vector>

#include "plan/forecast/pools.h"

namespace divvy {

// The periods that are forecast: this moment, the minimum work buffer and the whole buffer.
enum Horizon { at_once, to_low_mark, to_high_mark };
inline constexpr std::array horizons{at_once, to_low_mark, to_high_mark};

template <class T>
using ByHorizon = std::array<T, horizons.size()>;

// The totals of one queue's work.
struct Flow {
    std::vector<PoolUsage> pool_uses;
    double footprint = 1;     // the instances that one task takes, over all its cards
    double pace = 1;          // the mean of its pools'
    double most_at_once = 0;  // the most tasks that its pools and memory allow

    ByHorizon<double> busy{};  // how many of its tasks would be running, on average, if all could
    Seconds work{};            // the run time of all its tasks, one after another
    Seconds time_allowed{};    // from arrival to deadline, for its last task
    Seconds time_left{};       // until that deadline
    std::vector<int> staying;  // by card: tasks that have begun there

    Pressure pressure = Pressure::none;  // the highest among its tasks
    Seconds pressed_work{};
    double instances_needed = 0;  // from now on, for its project to meet its tasks' deadlines
    Time last_call = never;       // the latest start that misses no deadline which can be met

    bool has_work() const { return busy[at_once] > 0; }
    bool is_in(int pool) const;
    bool shares_a_pool(std::span<const PoolUsage> uses) const;
};

// The instances of each pool that the work on hand leaves idle.
struct Spare {
    std::vector<double> instances;
    std::vector<int> holders;      // the app whose turn it is, or -1; only set `at_once`
    std::vector<bool> is_awaited;  // by another app than that
};

struct Forecast {
    Workload load;  // with each task's pressure
    Pools pools;
    std::vector<Flow> flows;  // by queue
    ByHorizon<Seconds> spans{};
    ByHorizon<Spare> spare;
    Time review_at = never;  // when a task that is left waiting may come under more pressure
};

// Work is treated as a fluid, so the cost is linear in the number of tasks.
Forecast forecast(const World& world);

// By project: whether it has work for the pool.
std::vector<bool> projects_with_work_in(int pool, const Forecast& ahead);

// How many of a queue's `tasks` its app's <max_concurrent> lets run.
double within_app_limit(double tasks, const Queue& queue, const Workload& load);

// A flow without work.
Flow flow_for(const Queue& queue, const Pools& pools, std::span<const Card> cards);

}  // namespace divvy
