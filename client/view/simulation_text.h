// What `divvycmd simulate` prints.
#pragma once

#include <string>
#include <vector>

#include "model/plan/simulation_report.h"
#include "view/style.h"

namespace divvy {

Strings render_simulation(const SimulationReport& report, const Style& style);

}  // namespace divvy
