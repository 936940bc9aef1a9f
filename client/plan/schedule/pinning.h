// Which hardware threads each task is kept to.
#pragma once

#include <span>

#include "model/plan/world.h"

namespace divvy {

// Under <pin_cpus> a GPU task gets a whole core near its card, a wide task gets sibling threads
// together, and two tasks share a core only when there are too few. A task keeps its cores where it
// can. Otherwise only a task that has more threads than it is allowed CPUs is confined.
void pin(std::span<Placement> placements, const World& world);

}  // namespace divvy
