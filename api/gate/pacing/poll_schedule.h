// How long to sleep before the driver is next asked whether work has ended.
#pragma once

#include <algorithm>

#include "gate/system.h"

namespace divvy::gate {

inline constexpr Nanoseconds shortest_nap = 20 * microsecond;
inline constexpr Nanoseconds longest_limited_nap = 2 * millisecond;
inline constexpr Nanoseconds longest_free_nap = 10 * millisecond;

class PollSchedule {
public:
    // Closes in on the moment at which the work should end, and backs off slowly after it.
    Nanoseconds nap(Nanoseconds left, Nanoseconds running_for, Nanoseconds longest) const {
        const Nanoseconds trusted = std::max(trusted_, running_for / 8);
        return std::clamp(left > 0 ? std::min(left / 2, trusted) : -left / 16, shortest_nap,
                          longest);
    }

    // Sleeping by a forecast that is too long would idle the device, and confirm the forecast.
    void note_end(bool was_early) {
        trusted_ =
            was_early ? trusted_ / 8 : std::min(trusted_ * 5 / 4 + shortest_nap, longest_free_nap);
    }
    void distrust() { trusted_ = 0; }

private:
    Nanoseconds trusted_ = 0;  // grows while work takes as long as expected
};

}  // namespace divvy::gate
