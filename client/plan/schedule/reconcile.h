// The steps that lead from what runs to what should.
#pragma once

#include <vector>

#include "model/plan/world.h"

namespace divvy {

enum class Action { quit, suspend, resume, adjust, start };

struct Step {
    Action action = Action::start;
    Placement placement;
};

// Steps that free a resource come before those that take one.
std::vector<Step> reconcile(const Plan& plan, const World& world);

}  // namespace divvy
