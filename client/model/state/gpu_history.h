// How much of each GPU each project has held over the last days, by the client's accounts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/base/units.h"
#include "model/state/sensors.h"

namespace divvy {

inline constexpr Seconds history_period{600};
inline constexpr Seconds history_length = std::chrono::days{7};

struct ProjectUse {
    std::string project_url;
    std::string project_name;
    Seconds held{};  // half of the GPU for a minute is 30
    // As the gate measured it, and absent where that could not be told.
    std::optional<Seconds> busy;
};

// Of the time in which the card had tasks.
struct SensorSummary {
    SensorReadings mean;
    std::optional<double> peak_celsius;
    std::optional<Seconds> time;  // absent if they were never read

    void add(const SensorSummary& more);
};

struct UsePeriod {
    Time start;  // a multiple of `history_period`
    std::vector<ProjectUse> uses;
    SensorSummary sensors;
};

struct GpuHistory {
    std::string id;
    std::string label;  // as in "ATI 0"
    std::string name;
    std::vector<UsePeriod> periods;  // oldest first, without those in which no task ran

    SensorSummary sensors() const;
};

}  // namespace divvy
