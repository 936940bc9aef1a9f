// Explanations and simulations as JSON. The field names are a promise; docs/divvycmd.md lists them.
#pragma once

#include <string>

#include "model/plan/simulation_report.h"

namespace divvy {

std::string explanation_as_json(const Explanation& explanation);

std::string simulation_as_json(const SimulationReport& report, bool with_trace);

}  // namespace divvy
