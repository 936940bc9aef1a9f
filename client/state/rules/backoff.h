// How long to leave a server alone. `chance` is a random number from 0 to 1, which keeps many
// clients from returning at once.
#pragma once

#include <algorithm>
#include <cmath>

#include "model/config/config.h"
#include "model/state/project.h"

namespace divvy {

inline Seconds doubling_backoff(Seconds first, Seconds longest, int failures, double chance) {
    return std::min(longest, first * std::exp2(std::min(failures, 30) - 1)) * (0.5 + chance / 2);
}

inline Seconds scheduler_backoff(int failures, double chance, const RetryTimes& times = {}) {
    return doubling_backoff(2 * times.scheduler_least, times.scheduler_most, failures, chance);
}

inline Seconds transfer_backoff(int failures, double chance, const RetryTimes& times) {
    return doubling_backoff(2 * times.transfer_least, times.transfer_most, failures, chance);
}

inline Seconds account_manager_backoff(int failures, double chance) {
    return doubling_backoff(std::chrono::minutes{20}, std::chrono::days{1}, failures, chance);
}

// Where the project sent work that only waits, the pause grows to as long as that takes to run, so
// that asking again piles none up.
inline WorkBackoff no_work_backoff(const WorkBackoff& last, Seconds unusable_work, Time now,
                                   double chance) {
    const Seconds work = std::min<Seconds>(unusable_work, std::chrono::days{30});
    const Seconds interval = std::clamp<Seconds>(
        2 * last.interval, std::max<Seconds>(std::chrono::minutes{10}, work / 8),
        std::max<Seconds>(std::chrono::days{1}, 2 * work));
    return {now + interval * (0.5 + chance), interval};
}

}  // namespace divvy
