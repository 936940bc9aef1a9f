// Running the real planner and work fetch in simulated time.
#pragma once

#include "model/simulation_report.h"
#include "sim/stage.h"

namespace divvy {

// The same stage always gives the same report.
SimulationReport simulate(Stage stage, Seconds length);

}  // namespace divvy
