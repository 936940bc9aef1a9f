// About how many bytes a project's records take in the state file. One server must not make that
// file, or the planning of its tasks, a burden to the others.
#pragma once

#include "model/state/state.h"

namespace divvy {

// Enough for some 30,000 usual tasks, while work fetch stops at 20 for each that can run at once.
inline constexpr Bytes most_stored_for_project{64 << 20};

Bytes stored_size(const App& app);
Bytes stored_size(const File& file);
Bytes stored_size(const AppVersion& version);
Bytes stored_size(const Workunit& workunit);
Bytes stored_size(const std::vector<FileRef>& refs);
// Each file that a task needs counts too, since plans look them up task by task.
Bytes stored_size(const Task& task, const Project& project);
Bytes cost_of_needed_files(std::size_t count);
Bytes stored_size(const Project& project);

// A server that never acknowledges reports would let its apps' stderr pile up. Past 128 MiB for one
// project, only the last kilobyte of each further task's is kept.
void limit_stored_stderr(State& state);

}  // namespace divvy
