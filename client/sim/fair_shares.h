// How a simulation's work should have been divided. A project with only CPU apps cannot get its
// resource share of a computer whose GPU does nearly all the work, so that is not what is due to
// it.
#pragma once

#include <vector>

#include "sim/sim_host.h"

namespace divvy {

// By project: its work if the same `work` had been divided as nearly by resource shares as the
// devices that each can use allow, and by percentages where a GPU has any. `work` is as a Meter's.
std::vector<double> work_due(const std::vector<std::vector<double>>& work, const SimHost& sim);

}  // namespace divvy
