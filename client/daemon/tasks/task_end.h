// Closing a task's books once it has no process, and reopening them after a restart.
#pragma once

#include <optional>

#include "daemon/core/store.h"
#include "state/rules/exit_outcome.h"

namespace divvy {

// Takes in the task's stderr, records the outcome and frees its slot. Without a `failure`, its
// outputs must be ready for upload.
void conclude_task(Context& context, Store& store, Project& project, Task& task,
                   const std::optional<TaskFailure>& failure);

// What the app has written in boinc_finish_called, if anything.
std::optional<FinishNote> finish_note_in(const DataDir& dir, const Task& task);

// Cuts a flood of stderr down to what would be reported of it.
void trim_errors(const Path& slot);

// Gives each task its slot and its last checkpoint again. The slots know better than the state
// file, which is not rewritten for progress.
void recover_slots(Context& context);

}  // namespace divvy
