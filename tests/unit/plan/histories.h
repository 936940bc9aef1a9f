// Random hosts, policies and queues, and what may happen to them.
#pragma once

#include <functional>

#include "scenario.h"

namespace divvy {

// A lowered limit takes until the next checkpoint to hold, so some promises are for fixed ones.
enum class Limits { fixed, changing };

// Checks a promise after each event of 300 seeded histories.
void always(Limits limits, const std::function<void(Scenario&)>& promise);

// For the report of a broken promise.
std::string picture_of(const Scenario& scene);

// The scenario once every preempted task has left.
Scenario at_rest(Scenario scene);

}  // namespace divvy
