// Which ways of enforcing a share a GPU has, and which of them is used.
#pragma once

#include <optional>
#include <string>

#include "model/config/policy.h"

namespace divvy {

// Why the GPU cannot have the mechanism, if it cannot.
std::optional<std::string> lack_of(EnforceWith mechanism, const Gpu& gpu);

// The time gate stands in for a mechanism that the GPU lacks. The gate cannot find a device that is
// only declared.
EnforceWith choose_mechanism(const Gpu& gpu, const GpuSettings& settings);

// Whether the gate can tell that the mechanism keeps a task to these units. Where it cannot, the
// task would be confined and be charged for the whole GPU as well.
bool can_be_proved(EnforceWith mechanism, UnitRange units, const Gpu& gpu);

// How many units the mechanism gives out together, or 0 if it works in time.
int granule_of(EnforceWith mechanism, const Gpu& gpu);

// Whether units that tasks do not hold are really free for the desktop. Under green contexts and
// MPS it still takes turns with them on the whole GPU.
bool frees_units(EnforceWith mechanism);

// A GPU of one unit has none to reserve.
int reserved_units(const Gpu& gpu, const GpuSettings& settings);

}  // namespace divvy
