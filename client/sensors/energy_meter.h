// Turns a running total of energy into the mean power between two readings.
#pragma once

#include <optional>
#include <utility>

#include "model/base/units.h"

namespace divvy {

class EnergyMeter {
public:
    // A card that is awake always draws power, so a counter that stands still measures nothing.
    std::optional<double> watts(std::optional<double> joules, Seconds now) {
        const std::optional<double> before = std::exchange(joules_, joules);
        const Seconds passed = now - std::exchange(read_at_, now);
        if (!before || !joules || *joules <= *before || passed <= Seconds{0}) return std::nullopt;
        return (*joules - *before) / passed.count();
    }

private:
    std::optional<double> joules_;
    Seconds read_at_{};
};

}  // namespace divvy
