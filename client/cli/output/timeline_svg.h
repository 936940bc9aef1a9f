// A simulation as a picture: one band for each device, coloured by the apps that hold it.
#pragma once

#include <string>

#include "model/plan/simulation_report.h"

namespace divvy {

std::string timeline_svg(const SimulationReport& report);

}  // namespace divvy
