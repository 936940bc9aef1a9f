// All that is decided from one snapshot of the world.
#pragma once

#include <vector>

#include "plan/schedule/make_plan.h"
#include "plan/schedule/reconcile.h"
#include "plan/work_fetch/plan_fetch.h"

namespace divvy {

// It points into the world that it was made from, and holds until that changes.
struct Decisions {
    explicit Decisions(const World& world)
        : made{world.now},
          ahead{forecast(world)},
          plan{make_plan(world, ahead)},
          fetch{plan_fetch(world, ahead, plan)},
          steps{reconcile(plan, world)} {}

    Time made;
    Forecast ahead;
    Plan plan;
    FetchPlan fetch;
    std::vector<Step> steps;
};

}  // namespace divvy
