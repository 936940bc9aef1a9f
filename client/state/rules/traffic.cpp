#include "state/rules/traffic.h"

#include <cmath>

#include "model/config/timetable.h"

namespace divvy {

void record_traffic(State& state, const Traffic& traffic, Time now) {
    constexpr int days_kept = 366;
    const int today = local_day(now, state.host.utc_offset);
    state.traffic[today].up += traffic.up;
    state.traffic[today].down += traffic.down;
    state.traffic.erase(state.traffic.begin(), state.traffic.lower_bound(today - days_kept));
}

Traffic traffic_over(int days, const State& state, Time now) {
    const int today = local_day(now, state.host.utc_offset);
    Traffic total;
    for (const auto& [day, traffic] : state.traffic) {
        if (day <= today - days || day > today) continue;
        total.up += traffic.up;
        total.down += traffic.down;
    }
    return total;
}

bool is_over_quota(const State& state, const Preferences& preferences, Time now) {
    if (preferences.quota <= Bytes{}) return false;
    const Traffic traffic = traffic_over(preferences.quota_days, state, now);
    return traffic.up + traffic.down > preferences.quota;
}

// A small file says more of the server's delay than of the line, so it counts for little.
void record_bandwidth(Bandwidth& bandwidth, Direction direction, Bytes moved, Seconds time) {
    constexpr double telling_size = 1e7;
    if (moved <= Bytes{} || time <= Seconds{0}) return;
    const auto size = static_cast<double>(moved.count);
    double& rate = direction == Direction::upload ? bandwidth.up : bandwidth.down;
    rate = std::lerp(rate, size / time.count(), rate > 0 ? size / (size + telling_size) : 1);
}

}  // namespace divvy
