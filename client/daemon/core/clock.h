// The daemon's sources of time and chance. Planning gets both as values.
#pragma once

#include <chrono>

#include "gate/system.h"
#include "model/base/units.h"

namespace divvy {

inline Time wall_clock() {
    return std::chrono::system_clock::now();
}

// For durations: it neither jumps nor counts system sleep. The gates' pages go by it too.
inline Seconds steady_clock() {
    return std::chrono::nanoseconds{gate::monotonic_now()};
}

// As the wall clock has it. That moves when it is set, or the computer sleeps.
inline Time boot_moment() {
    return wall_clock() - steady_clock();
}

// From 0 to 1.
double chance();

}  // namespace divvy
