// Which tasks are near to missing their deadlines.
#pragma once

#include "plan/forecast/forecast.h"

namespace divvy {

// Sets the pressure of each task and flow, and when to look again. A task that is under pressure
// passes that on to the tasks of its project that are due before it.
void weigh_deadlines(Forecast& ahead, const World& world);

}  // namespace divvy
