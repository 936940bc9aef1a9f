// Running the real planner and work fetch in simulated time.
#pragma once

#include "model/plan/simulation_report.h"
#include "sim/sim_host.h"

namespace divvy {

// The same host always gives the same report.
SimulationReport simulate(SimHost sim, Seconds length);

}  // namespace divvy
