// Learns how much of a device BOINC usually gets, under limits that come and go.
#pragma once

#include <span>
#include <string_view>

#include "model/plan/plan.h"
#include "model/state/state.h"

namespace divvy {

// Those parts have been in force for the last `time`.
void record_parts(State& state, std::span<const PartInForce> parts, Seconds time);

// What to count on, of a device whose standing settings and hours give `scheduled` on average.
double usual_part(const State& state, std::string_view device, double scheduled);

}  // namespace divvy
