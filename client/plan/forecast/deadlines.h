// Finds the tasks that may miss their deadlines, which then run earliest deadline first (EDF).
#pragma once

#include "plan/forecast/forecast.h"

namespace divvy {

// Sets the deadline pressure of each task and flow, and `review_at`. A project's tasks run in EDF
// order, so pressure on one also applies to those that are due before it.
void weigh_deadlines(Forecast& ahead, const World& world);

}  // namespace divvy
