// Finds the tasks that may miss their deadlines, which then run earliest deadline first (EDF).
#pragma once

#include "plan/forecast/forecast.h"

namespace divvy {

// By how much a task should finish before its deadline: it may have to wait for a time slice to
// end, and then for the network.
Seconds deadline_margin(const Preferences& preferences);

// Sets the deadline pressure of each task and flow, and `review_at`. A project's tasks run in EDF
// order, so pressure on one also applies to those that are due before it.
void weigh_deadlines(Forecast& ahead, const World& world);

}  // namespace divvy
