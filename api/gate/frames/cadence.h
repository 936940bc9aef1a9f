// When a renderer's next frame will begin, from when its last ones did.
#pragma once

#include <algorithm>
#include <array>

#include "gate/system.h"

namespace divvy::gate {

class Cadence {
public:
    void note_frame(Nanoseconds began) {
        std::shift_right(starts_.begin(), starts_.end(), 1);
        starts_[0] = began;
    }

    // The median, which a dropped frame does not move. It is 0 until enough frames are known.
    Nanoseconds period() const {
        if (starts_.back() == 0) return 0;
        std::array<Nanoseconds, remembered - 1> intervals{};
        for (std::size_t i = 0; i < intervals.size(); ++i)
            intervals[i] = starts_[i] - starts_[i + 1];
        std::ranges::sort(intervals);
        return intervals[intervals.size() / 2];
    }

    // A frame that began late says little of the next, so the earliest of three forecasts counts.
    // One that a skipped frame has left in the past does not.
    Nanoseconds next_frame() const {
        const Nanoseconds step = period();
        Nanoseconds earliest = starts_[0] + step;
        for (int back = 1; back < 3; ++back) {
            const Nanoseconds forecast = starts_[back] + (back + 1) * step;
            if (forecast > starts_[0] + step / 4) earliest = std::min(earliest, forecast);
        }
        return earliest;
    }

private:
    static constexpr std::size_t remembered = 8;
    std::array<Nanoseconds, remembered> starts_{};
};

}  // namespace divvy::gate
