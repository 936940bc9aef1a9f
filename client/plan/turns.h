// Whose turn it is in a slice that one application holds at a time.
#pragma once

#include <span>
#include <vector>

#include "plan/candidates.h"
#include "plan/slices.h"

namespace divvy {

struct Turn {
    const Candidate* holder = nullptr;  // a task of the app that holds the slice
    Time began;
    bool is_ending = false;  // the holder's tasks leave at their next checkpoint
    Time review_at = never;
};

// Orders tasks so that those of the project most owed work, for its weight, come first. Running
// tasks get no precedence.
void sort_by_debt(std::vector<const Candidate*>& tasks, std::span<const Allotment> weights);

// `tasks` are sorted by debt, and not empty.
Turn choose_turn(std::span<const Candidate* const> tasks, Seconds turn_length, Time now);

}  // namespace divvy
