// The files that apps make in their project's folder, such as caches, of which the state knows
// nothing.
#pragma once

#include <vector>

#include "host/system/data_dir.h"
#include "host/system/files.h"
#include "model/state/state.h"

namespace divvy {

// Those that were written to within that time.
std::vector<Path> app_made_files(const DataDir& dir, const Project& project, Seconds within);

// If the last client's tasks did not end in order, deletes those that a power cut may have emptied,
// so that apps make them again.
void remove_emptied_files(const DataDir& dir, const State& state);

}  // namespace divvy
