// The gate that Divvy has loaded into this process, if any.
#pragma once

#include <optional>

#include "gate/app_link.h"

namespace divvy::app {

std::optional<gate::AppView> view_from_gate();
void yield_to_gate();

}  // namespace divvy::app
