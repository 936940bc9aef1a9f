// The forecast's view of the computer: pools of processor instances, which the queues share.
#pragma once

#include <vector>

#include "plan/forecast/project_priorities.h"
#include "plan/forecast/workload.h"

namespace divvy {

// The CPUs, a card, or a slice of a card that one project has to itself.
struct Pool {
    int card = -1;
    double instances = 1;
    double share = 1;     // of the device, as a rule
    double pace = 1;      // `share`, less the time in which the computer is off or suspended
    double flops = 0;     // of one instance
    double evenness = 1;  // less, the further the share in force is from the usual one
};

inline constexpr int cpu_pool = 0;

struct Pools {
    std::vector<Pool> all;
    std::vector<std::vector<int>> by_card;  // and then by project

    const Pool& operator[](int pool) const { return all[pool]; }
    int size() const { return static_cast<int>(all.size()); }
};

Pools pools_of(const Workload& load, const World& world);

// How one queue uses one pool.
struct PoolUsage {
    int pool = 0;
    double footprint = 1;  // the instances that one task takes
    double most = 0;       // tasks at once
};

// The result is empty if the queue can run nowhere.
std::vector<PoolUsage> pool_uses_of(const Queue& queue, const Pools& pools,
                                    std::span<const Card> cards);

// The projects' scheduling priorities, by REC and resource share.
ProjectPriorities priorities_of(const State& state);

// Whether scheduling priority divides the pool, as it does unless percentages or slices do.
bool goes_by_priority(const Pool& pool, std::span<const Card> cards);

// Each project's long-run fraction of the pool, among the projects that `compete`.
std::vector<double> parts_of(const Pool& pool, const std::vector<bool>& compete,
                             std::span<const Card> cards, const State& state);

}  // namespace divvy
