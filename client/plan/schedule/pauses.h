// Suspends the tasks of the cards that are given up for now, to a game or to a target.
#pragma once

#include <span>

#include "plan/gpu/cards.h"

namespace divvy {

// The plan must have been made as if those cards' running tasks could go on. So they keep their
// slices, memory and CPUs, and go on at once when the pause ends.
void pause_cards(Plan& plan, std::span<const Card> cards);

}  // namespace divvy
