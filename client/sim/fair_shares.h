// Computes each project's fair part of a simulation's work. That is not simply its resource share:
// a project with only CPU apps cannot get that where a GPU does nearly all the work.
#pragma once

#include <span>
#include <vector>

#include "sim/sim_host.h"

namespace divvy {

// By project: its work if the same `work` had been divided as nearly by resource shares as the
// devices that each can use allow, and by percentages where a GPU has any. `work` and
// `cpu_ceilings` are a Meter's.
std::vector<double> work_due(const std::vector<std::vector<double>>& work,
                             std::span<const double> cpu_ceilings, const SimHost& sim);

}  // namespace divvy
