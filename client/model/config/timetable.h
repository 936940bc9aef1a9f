// Local days and hours. `utc_offset` is in seconds.
#pragma once

#include "model/config/preferences.h"

namespace divvy {

// Since 1970.
int local_day(Time time, int utc_offset);
Time next_midnight(Time time, int utc_offset);

bool allows(const Timetable& timetable, Time time, int utc_offset);

// Of a week.
double allowed_part(const Timetable& timetable);

// When `allows` next gives the other answer.
Time next_change(const Timetable& timetable, Time time, int utc_offset);

}  // namespace divvy
