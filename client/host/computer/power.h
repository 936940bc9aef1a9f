// Where the computer's power comes from.
#pragma once

namespace divvy {

enum class Power { mains_only, mains, batteries };

Power read_power();

}  // namespace divvy
