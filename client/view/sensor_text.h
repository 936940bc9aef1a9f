// A GPU's readings, and the limits that come and go, as text.
#pragma once

#include <string>

#include "model/plan/gpu_report.h"
#include "view/style.h"

namespace divvy {

// "67 °C, 143 W, fan 40%, 2.1 GiB in use", with only what is known.
std::string readings_text(const SensorReadings& readings);

// The same, with each target beside its reading.
std::string sensors_text(const GpuReport& gpu);

// Why BOINC's part is not the standing one, a line for each cause.
Strings shrinkage_lines(const GpuReport& gpu);

// The other settings and facts that may come to shrink it.
Strings passing_limit_lines(const GpuReport& gpu);

}  // namespace divvy
