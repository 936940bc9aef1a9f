// The computing preferences: global_prefs.xml with the user's override laid over it.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "model/base/units.h"

namespace divvy {

// In local hours. Equal ends mean always, a later start wraps past midnight, and 24 to 0 is never.
struct Hours {
    double start = 0;
    double end = 0;
};

struct Timetable {
    Hours usual;
    std::array<std::optional<Hours>, 7> days;  // from Sunday
};

// A limit for while the computer is in use, and another for otherwise if that differs.
struct Limit {
    Share in_use;
    std::optional<Share> idle;

    Share when(bool is_in_use) const { return is_in_use ? in_use : idle.value_or(in_use); }
    bool depends_on_use() const { return when(true) != when(false); }
};

struct Preferences {
    std::string source;  // the URL of the project or account manager where they were set
    Time modified;
    bool has_override = false;

    Seconds checkpoint_interval{60};
    Seconds turn_length{3600};
    Seconds work_buffer{0.1 * 86400};
    Seconds extra_work_buffer{0.5 * 86400};

    Limit cpu_limit{Share::whole()};
    Limit cpu_duty{Share::whole()};  // the part of the time in which CPU tasks run
    Limit other_load{Share{}};       // of all CPUs, above which computing stops; 0 for no limit
    Share memory_limit = Share::ratio(90, 100);
    Share memory_limit_in_use = Share::ratio(50, 100);
    bool leave_apps_in_memory = false;

    bool run_in_use = true;
    bool run_gpus_in_use = true;
    bool run_on_batteries = false;
    Seconds idle_time{180};      // for which the computer counts as in use after any input
    Seconds longest_idleness{};  // after which computing stops; 0 for no limit
    Timetable computing_hours;
    Timetable network_hours;

    // Here 0 is no limit.
    Bytes most_disk;
    Share most_of_disk = Share::ratio(90, 100);
    Bytes least_disk_free{(1 << 30) / 10};
    Bytes upload_rate;  // in a second
    Bytes download_rate;
    Bytes quota;  // for `quota_days` together
    int quota_days = 0;
};

}  // namespace divvy
