// Turns running totals of device time into a share of the last few seconds.
#pragma once

#include <algorithm>
#include <deque>
#include <optional>

#include "model/base/units.h"

namespace divvy {

class ShareMeter {
public:
    static constexpr Seconds window{5};
    static constexpr Seconds longest_window{120};

    // `used` is the time on the whole GPU, or its equivalent, since the last call. The window holds
    // many kernels, or the share would swing with each one and the pause after it.
    void record(Seconds now, Seconds used, Seconds longest_kernel) {
        const Seconds span = std::clamp(40 * longest_kernel, window, longest_window);
        samples_.push_back({now, (samples_.empty() ? Seconds{} : samples_.back().total) + used});
        while (samples_.size() > 2 && now - samples_[1].time >= span) samples_.pop_front();
    }

    // Absent until there is enough to go by.
    std::optional<Share> share() const {
        if (samples_.empty()) return std::nullopt;
        const Seconds span = samples_.back().time - samples_.front().time;
        if (span < Seconds{0.5}) return std::nullopt;
        return Share::from_fraction((samples_.back().total - samples_.front().total) / span);
    }

private:
    struct Sample {
        Seconds time;
        Seconds total;
    };

    std::deque<Sample> samples_;
};

}  // namespace divvy
