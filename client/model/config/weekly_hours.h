// Hours that come back every week, as a <during> names them.
#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>

#include "model/base/result.h"
#include "model/base/units.h"

namespace divvy {

struct LocalTime {
    Time now;
    int utc_offset = 0;  // in seconds
};

// Sunday is 0.
using Weekdays = std::bitset<7>;

// Hours that pass midnight belong to the day on which they begin. Where `to` equals `from`, they
// last for a whole day.
struct WeeklyHours {
    Weekdays days = Weekdays{}.set();
    Seconds from{};
    Seconds to{};

    bool covers(LocalTime time) const;
    // When they next begin or end.
    Time next_change(LocalTime time) const;
    // "from 22:00 to 07:00 on Mon-Fri"
    std::string text() const;
};

// The errors of these two continue a sentence such as "<days> must be".
Result<Weekdays> parse_weekdays(std::string_view text);
Result<Seconds> parse_time_of_day(std::string_view text);

std::string weekdays_text(Weekdays days);
std::string time_of_day_text(Seconds time);

// "90s", "2h", "1h30m" or "1d".
std::optional<Seconds> parse_duration(std::string_view text);

}  // namespace divvy
