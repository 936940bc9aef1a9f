// How long to leave a server alone. `chance` is a random number from 0 to 1, which keeps many
// clients from returning at once.
#pragma once

#include <algorithm>
#include <cmath>

#include "model/project.h"

namespace divvy {

inline Seconds doubling_backoff(Seconds first, Seconds longest, int failures, double chance) {
    return std::min(longest, first * std::exp2(std::min(failures, 30) - 1)) * (0.5 + chance / 2);
}

inline Seconds scheduler_backoff(int failures, double chance) {
    return doubling_backoff(std::chrono::minutes{2}, std::chrono::hours{4}, failures, chance);
}

inline Seconds transfer_backoff(int failures, double chance) {
    return doubling_backoff(std::chrono::minutes{4}, std::chrono::hours{6}, failures, chance);
}

inline WorkBackoff no_work_backoff(const WorkBackoff& last, Time now, double chance) {
    const Seconds interval =
        std::clamp<Seconds>(2 * last.interval, std::chrono::minutes{10}, std::chrono::days{1});
    return {now + interval * (0.5 + chance), interval};
}

}  // namespace divvy
