#include "state/rules/usual_parts.h"

#include <algorithm>
#include <cmath>

namespace divvy {
namespace {

// The averages begin as if the schedule had held for this long.
constexpr Seconds benefit_of_doubt = std::chrono::minutes{10};
constexpr Seconds longest_memory = std::chrono::days{3};

}  // namespace

void record_parts(State& state, std::span<const PartInForce> parts, Seconds time) {
    if (time <= Seconds{0}) return;
    for (const auto& [device, present, scheduled] : parts) {
        const UsualPart first{scheduled.fraction(), scheduled.fraction(), benefit_of_doubt};
        UsualPart& usual = state.usual_parts.try_emplace(device, first).first->second;
        const double weight = time / (std::max(usual.observed, benefit_of_doubt) + time);
        usual = {std::lerp(usual.present, present.fraction(), weight),
                 std::lerp(usual.scheduled, scheduled.fraction(), weight),
                 std::min(usual.observed + time, longest_memory)};
    }
}

// A device that has long been taken is not expected to stay so.
double usual_part(const State& state, std::string_view device, double scheduled) {
    constexpr double least_of_schedule = 0.1;
    constexpr double next_to_none = 0.01;
    const auto found = state.usual_parts.find(device);
    if (found == state.usual_parts.end()) return scheduled;
    const UsualPart& usual = found->second;
    // Only temporary limits have given it anything.
    if (usual.scheduled < next_to_none) return std::clamp(usual.present, scheduled, 1.0);
    return std::min(1.0, scheduled * std::max(least_of_schedule, usual.present / usual.scheduled));
}

}  // namespace divvy
