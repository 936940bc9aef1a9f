// The planner: what should run where, and why the rest waits.
#pragma once

#include "plan/world.h"

namespace divvy {

// Every task with work left is either placed or given a reason. The plan holds until the world
// changes or `valid_until` passes.
Plan make_plan(const World& world);

}  // namespace divvy
