// Reading what a task has left in its slot, and readying the slot for another try.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/system/data_dir.h"
#include "host/system/files.h"
#include "model/state/app_notes.h"
#include "state/repair.h"
#include "state/task_events.h"

namespace divvy {

// What the app has written in boinc_finish_called, if anything.
std::optional<FinishNote> finish_note_in(const Path& slot);

// Empty for a task without a slot.
SlotContents contents_of_slot(const DataDir& dir, const Task& task);

// Its slot and its outputs.
Bytes disk_used_by(const DataDir& dir, const Project& project, const Task& task);

// Cuts a flood of stderr down to what would be reported of it.
void trim_errors(const Path& slot);

// Notes in the slot whose it is and how far that task was at its last checkpoint.
Result<> write_slot_record(const DataDir& dir, const Project& project, const Task& task);
std::vector<FoundSlot> find_slots(const DataDir& dir, std::span<const Gpu> gpus);

// These two add `note` to the task's stderr.
void keep_slot(const Path& slot, const std::string& note);
void discard_work(const DataDir& dir, const Project& project, const Task& task, int slot,
                  const std::string& note);

// Deletes the outputs that the task has begun and not handed in.
void remove_outputs(const DataDir& dir, const Project& project, const Task& task);
void release_slot(const DataDir& dir, int slot);
// Releases those that no task has, as when a client died before it could.
void release_unused_slots(const DataDir& dir, const State& state);

// Whether the slot was last given to a task by the client with that process id, for all that is
// known.
bool was_last_run_by(const Path& slot, int client_pid);

}  // namespace divvy
