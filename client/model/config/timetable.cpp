#include "model/config/timetable.h"

#include <algorithm>
#include <cmath>

namespace divvy {
namespace {

using Days = std::chrono::duration<double, std::chrono::days::period>;

Time start_of(int day, int utc_offset) {
    return Time{Days{day} - Seconds{utc_offset}};
}

// To the second, so that a moment that `next_change` gives lies on the new side of the change.
Time hour_of(int day, double hour, int utc_offset) {
    return start_of(day, utc_offset) + Seconds{std::round(3600 * hour)};
}

Hours hours_on(const Timetable& timetable, int day) {
    const std::chrono::weekday weekday{std::chrono::sys_days{std::chrono::days{day}}};
    return timetable.days.at(weekday.c_encoding()).value_or(timetable.usual);
}

}  // namespace

int local_day(Time time, int utc_offset) {
    return static_cast<int>(
        std::floor(Days{time.time_since_epoch() + Seconds{utc_offset}}.count()));
}

Time next_midnight(Time time, int utc_offset) {
    return start_of(local_day(time, utc_offset) + 1, utc_offset);
}

bool allows(const Timetable& timetable, Time time, int utc_offset) {
    const int day = local_day(time, utc_offset);
    const Hours hours = hours_on(timetable, day);
    const bool has_started = time >= hour_of(day, hours.start, utc_offset);
    const bool has_ended = time >= hour_of(day, hours.end, utc_offset);
    return hours.start < hours.end ? has_started && !has_ended : has_started || !has_ended;
}

double allowed_part(const Timetable& timetable) {
    double total = 0;
    for (const std::optional<Hours>& day : timetable.days) {
        const Hours hours = day.value_or(timetable.usual);
        total += hours.end - hours.start + (hours.start < hours.end ? 0 : 24);
    }
    return total / (7 * 24);
}

Time next_change(const Timetable& timetable, Time time, int utc_offset) {
    const bool is_allowed = allows(timetable, time, utc_offset);
    const int today = local_day(time, utc_offset);
    for (int day = today; day <= today + 7; ++day) {
        const Hours hours = hours_on(timetable, day);
        for (const double hour :
             {0.0, std::min(hours.start, hours.end), std::max(hours.start, hours.end)}) {
            const Time then = hour_of(day, hour, utc_offset);
            if (then > time && allows(timetable, then, utc_offset) != is_allowed) return then;
        }
    }
    return never;
}

}  // namespace divvy
