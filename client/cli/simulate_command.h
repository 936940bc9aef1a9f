// `divvycmd simulate`: from a data directory to a report, without a client.
#pragma once

#include "cli/command_line.h"

namespace divvy {

Result<> run_simulation(const SimulationOptions& options, bool as_json);

}  // namespace divvy
