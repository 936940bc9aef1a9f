// The shortfall: how much more work of one app to ask of a project.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "model/plan/no_fetch_reason.h"
#include "plan/forecast/forecast.h"

namespace divvy {

// An app version that a project might send.
struct Offer {
    const Queue* queue = nullptr;
    const Flow* flow = nullptr;
    std::vector<PoolUsage> pool_uses;  // on the devices that the project may know of

    bool is_in(int pool) const { return std::ranges::count(pool_uses, pool, &PoolUsage::pool) > 0; }
};

// What the project may claim of the offer's pools.
struct Entitlement {
    std::span<const std::vector<double>> parts;  // by pool and project
    const ByHorizon<Spare>* spare = nullptr;     // that it may take besides
    double gap = 0;                              // instances that stand idle though none is spare
    bool keeps_buffer = true;
};

struct Shortfall {
    ByHorizon<double> instances{};          // to ask for
    std::optional<NoFetchReason> no_fetch;  // why there is no shortfall
    Seconds lasts{};                        // the least time until that changes
    // The instances that it will keep busy by asking again and again. That is more than it asks for
    // where its deadlines or the number of its tasks keep it from filling the buffer.
    ByHorizon<double> expected{};
};

// The deadline span to expect of a project's next task for that processor type. Until it has sent
// one, its deadlines are taken to be short.
Seconds last_time_allowed(const Queue& offered, const World& world);

Shortfall shortfall_of(const Offer& offer, const Entitlement& entitlement, const Forecast& ahead,
                       const World& world);

}  // namespace divvy
