// Which of the projects' percentages of a card are in use, or soon will be. Work is fetched for
// the other projects only for the rest.
#pragma once

#include <vector>

#include "plan/forecast/workload.h"

namespace divvy {

// By project: its percentage, or 0 if it has none or is expected to leave it idle.
std::vector<Share> percentages_in_use(int card, const Workload& load, const World& world);

}  // namespace divvy
