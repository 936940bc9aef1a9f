// The editor of cc_config.xml.
#pragma once

#include "models/forms/pickers.h"

namespace divvy::manager {

// Only what that client acts on is offered.
std::vector<Tab> config_tabs(const Inventory& inventory, const Draft& draft);

}  // namespace divvy::manager
