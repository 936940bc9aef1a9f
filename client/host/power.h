// Where the computer's power comes from.
#pragma once

#include "host/files.h"

namespace divvy {

enum class Power { mains_only, mains, batteries };

Power read_power(const Path& supplies = "/sys/class/power_supply");

}  // namespace divvy
