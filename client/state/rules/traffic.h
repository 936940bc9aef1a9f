// Counting what crosses the network.
#pragma once

#include "model/config/preferences.h"
#include "model/state/state.h"

namespace divvy {

void record_traffic(State& state, const Traffic& traffic, Time now);

// Today's, and that of the days before it.
Traffic traffic_over(int days, const State& state, Time now);

bool is_over_quota(const State& state, const Preferences& preferences, Time now);

void record_bandwidth(Bandwidth& bandwidth, Direction direction, Bytes moved, Seconds time);

}  // namespace divvy
