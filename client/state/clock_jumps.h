// What becomes of the state's times when the wall clock is set, or the computer has slept.
#pragma once

#include "model/state/state.h"

namespace divvy {

// `now` is after the jump. Pauses grow no longer by it, and nothing is given up because of it.
void follow_clock_jump(State& state, Seconds jump, Time now);

}  // namespace divvy
