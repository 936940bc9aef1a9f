// A request cannot name an app. So an app that can use only a part of the computer may come along
// with the work that was wanted for the rest, and pile up until its deadlines pass.
#pragma once

#include <span>

#include "model/plan/contact.h"
#include "plan/work_fetch/shortfall.h"

namespace divvy {

// Shortens a request for the `wanted` offer to what the project's narrower apps could take, and
// notes those that have enough already.
void guard_against_overstock(WorkRequest& request, const Offer& wanted,
                             std::span<const Offer> offers, const Workload& load);

}  // namespace divvy
