// The editors of the computing preferences and of the proxy.
#pragma once

#include "models/forms/form.h"

namespace divvy::manager {

// Only what the client has among its preferences `in_force` is offered.
std::vector<Tab> preference_tabs(const Draft& in_force);

// Gives the user's own file every value that it lacks, as some of them only work together.
void complete_from(Draft& own, const Draft& in_force);

std::vector<Tab> proxy_tabs();

}  // namespace divvy::manager
