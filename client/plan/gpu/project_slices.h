// The slices that a project can count on, whatever runs just now.
#pragma once

#include <vector>

#include "model/plan/project_slice.h"
#include "plan/gpu/cards.h"

namespace divvy {

// The project's slice when every project that could use the card has work and BOINC's part is not
// shrunk. Where projects take turns, that is the whole part.
Slice expected_slice(int project, const Card& card, const State& state);

// One for each GPU that the project may know of, used or not.
std::vector<ProjectSlice> slices_of(const Project& project, const World& world);

}  // namespace divvy
