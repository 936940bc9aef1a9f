#include "sim/card_load.h"

#include <algorithm>
#include <cmath>

#include "state/gpu/tuner.h"

namespace divvy {

BatchLoad load_of(const LoadCurve& curve, int count) {
    const auto above = curve.upper_bound(count);
    const auto& [known_count, known] = *(above == curve.begin() ? above : std::prev(above));
    double growth = std::min(static_cast<double>(count) / known_count, 1 / known.busy);
    if (above != curve.end() && count > known_count)
        growth = std::min(growth, std::max(1.0, above->second.work / known.work));
    return {known.busy * growth, known.work * growth};
}

// A batch that fills its share is taken to be able to fill the card.
std::optional<LoadCurve> measured_curve(const Tuning& tuning) {
    constexpr double held_back_from = 0.9;
    // An H200 takes 0.28 ms to switch after each time slice of 2 ms.
    constexpr double left_by_switching = 0.88;
    std::map<int, LoadCurve> by_share;
    for (const CountRecord& record : tuning.records) {
        if (record.count < 1 || record.sums.rate() <= 0 || record.fill() <= 0) continue;
        const double share = record.fill() < held_back_from ? share_at(record.share_step) : 1;
        by_share[record.share_step][record.count] = {std::min(1.0, share * record.fill()),
                                                     share * likely_rate(tuning, record) * 1e9};
    }
    if (by_share.empty()) return std::nullopt;
    LoadCurve curve = by_share.begin()->second;
    if (const auto [most, alone] = *curve.rbegin(); most == 1) {
        curve[std::max(2, static_cast<int>(std::ceil(1 / std::max(alone.busy, 0.01))))] = {
            1, alone.work / alone.busy * left_by_switching};
    }
    return curve;
}

}  // namespace divvy
