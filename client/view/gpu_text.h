// A GPU's report as text, for `divvycmd gpus`, the demo's live view and the log.
#pragma once

#include <string>
#include <vector>

#include "model/plan/gpu_report.h"
#include "view/style.h"

namespace divvy {

// "unit 3", "units 1-3"
std::string units_phrase(UnitRange units);

std::string gpu_title(const GpuReport& gpu);

// Size and abilities, with what is unknown marked so. Then any trouble, a line each.
Strings gpu_facts(const GpuReport& gpu);

// Who holds a unit: "desktop", "unused", project names, or "BOINC" for a shared slice that is
// empty.
Strings holders_of(const GpuReport& gpu, int unit);

Strings render_gpu(const GpuReport& gpu, const Style& style);

// Without its facts and its tasks.
Strings render_gpu_briefly(const GpuReport& gpu, const Style& style);

}  // namespace divvy
