#include "plan/gpu/part_schedule.h"

#include <algorithm>

#include "plan/gpu/slices.h"
#include "state/rules/usual_parts.h"

namespace divvy {
namespace {

Share part_under(const Gpu& gpu, const Policy& policy, std::span<const Override> overrides) {
    return boinc_part(gpu, policy.settings_for(gpu, overrides)).share;
}

Share part_by_hours(const Gpu& gpu, const Policy& policy, LocalTime time) {
    std::vector<Override> overrides = policy.overrides_at(gpu, time);
    std::erase_if(overrides, [](const Override& each) { return !each.hours; });
    return part_under(gpu, policy, overrides);
}

double mean_over_week(const Gpu& gpu, const Policy& policy, LocalTime time) {
    constexpr Seconds week = std::chrono::weeks{1};
    const Time end = time.now + week;
    double mean = 0;
    while (time.now < end) {
        const Time next = std::min(end, policy.next_change(time));
        mean += part_by_hours(gpu, policy, time).fraction() * ((next - time.now) / week);
        time.now = next;
    }
    return mean;
}

// The cause is the last override that lowers the part.
std::string cause_of_lowering(const Gpu& gpu, const Policy& policy,
                              std::span<const Override> overrides) {
    for (; !overrides.empty(); overrides = overrides.first(overrides.size() - 1)) {
        if (part_under(gpu, policy, overrides) >=
            part_under(gpu, policy, overrides.first(overrides.size() - 1)))
            continue;
        const std::optional<WeeklyHours>& hours = overrides.back().hours;
        return "a lower limit is set " + (hours ? hours->text() : "for a while");
    }
    return {};
}

}  // namespace

PartSchedule schedule_of(const Gpu& gpu, Share part, const World& world) {
    const Policy& policy = world.config.policy;
    const LocalTime time = world.local_time();
    const std::vector<Override> overrides = policy.overrides_at(gpu, time);
    if (overrides.empty() && policy.next_change(time) == never)
        return {part, usual_part(world.state, gpu.id, part.fraction())};
    // Where only a temporary limit gives any part, a little of it is counted on from the start.
    const double mean = mean_over_week(gpu, policy, time);
    const double usual = usual_part(world.state, gpu.id, mean);
    return {part_by_hours(gpu, policy, time),
            mean > 0 ? usual : std::max(usual, part.fraction() / 10),
            part < part_under(gpu, policy, {}) ? cause_of_lowering(gpu, policy, overrides) : ""};
}

}  // namespace divvy
