// How much of the disk each project takes.
#pragma once

#include "host/system/data_dir.h"
#include "model/state/state.h"

namespace divvy {

// Walks the projects' folders and the slots.
void measure_disk(State& state, const DataDir& dir);

}  // namespace divvy
