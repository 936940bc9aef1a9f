// A lane's time budget, a token bucket kept as the time until which its past use is paid for.
// Before that time the lane is in debt and must wait; after it, the lane has credit.
#pragma once

#include <algorithm>

#include "gate/system.h"

namespace divvy::gate {

// Shares of time are in millionths.
inline constexpr std::int64_t whole_time = 1'000'000;

// An idle lane saves up this much, which covers an app's pauses between kernels.
inline constexpr Nanoseconds idle_credit = 250 * millisecond;

// No sum of two such durations overflows.
inline constexpr Nanoseconds longest_span = 100'000'000 * second;

// `duration` times `numerator` over `denominator`, up to that bound.
inline Nanoseconds scaled(Nanoseconds duration, std::int64_t numerator, std::int64_t denominator) {
    constexpr double longest = longest_span;
    const double ratio = static_cast<double>(numerator) /
                         static_cast<double>(std::max<std::int64_t>(denominator, 1));
    return static_cast<Nanoseconds>(
        std::clamp(static_cast<double>(duration) * ratio, -longest, longest));
}

// Credit from before `oldest_credit` has lapsed.
inline Nanoseconds paid_after_use(Nanoseconds paid_until, Nanoseconds busy, std::int64_t time,
                                  Nanoseconds oldest_credit) {
    return std::max(paid_until, oldest_credit) + scaled(busy, whole_time, time);
}

// Time in which the lane wanted nothing is not saved up, but credit from being kept waiting stays.
inline Nanoseconds paid_after_idling(Nanoseconds paid_until, Nanoseconds idle, Nanoseconds now) {
    return std::max(paid_until, std::min(paid_until + idle, now - idle_credit));
}

// A debt is device time, so it takes longer to pay under a lower limit. Credit never grows by a
// change, and a lane that had no limit has saved nothing.
inline Nanoseconds paid_after_change(Nanoseconds paid_until, std::int64_t old_time,
                                     std::int64_t new_time, Nanoseconds now) {
    if (old_time == new_time) return paid_until;
    if (old_time <= 0 || old_time >= whole_time) return now;
    // An app may have written any figure there.
    const Nanoseconds debt = std::clamp(paid_until, now - longest_span, now + longest_span) - now;
    return now + std::max(scaled(debt, old_time, new_time), std::min<Nanoseconds>(debt, 0));
}

}  // namespace divvy::gate
