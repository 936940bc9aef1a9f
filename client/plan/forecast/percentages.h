// Predicts which projects will use their percentages of a card. Work fetch fills only the rest of
// the card from the other projects.
#pragma once

#include <vector>

#include "plan/forecast/workload.h"

namespace divvy {

// By project: its percentage, or 0 if it has none or is expected to leave it idle.
std::vector<Share> percentages_in_use(int card, const Workload& load, const World& world);

}  // namespace divvy
