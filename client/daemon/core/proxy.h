// Which proxy to go through.
#pragma once

#include "model/config/config.h"
#include "model/state/state.h"

namespace divvy {

// The one set through a manager, or else in cc_config.xml, or else in stock BOINC's environment
// variables.
Proxy proxy_in_force(const State& state, const Config& config);

}  // namespace divvy
