#include "model/state/gpu_history.h"

#include <algorithm>
#include <cmath>

namespace divvy {

void SensorSummary::add(const SensorSummary& more) {
    if (more.time <= Seconds{0}) return;
    time = time.value_or(Seconds{}) + *more.time;
    const double weight = *more.time / *time;
    for (const auto figure :
         {&SensorReadings::celsius, &SensorReadings::watts, &SensorReadings::fan_percent}) {
        if (const std::optional<double> seen = more.mean.*figure)
            mean.*figure = std::lerp((mean.*figure).value_or(*seen), *seen, weight);
    }
    if (const std::optional<Bytes> seen = more.mean.memory_used) {
        const Bytes known = mean.memory_used.value_or(*seen);
        mean.memory_used = known + (*seen - known).times(weight);
    }
    peak_celsius = std::max(peak_celsius, more.peak_celsius);
}

SensorSummary GpuHistory::sensors() const {
    SensorSummary all;
    for (const UsePeriod& period : periods) all.add(period.sensors);
    return all;
}

}  // namespace divvy
