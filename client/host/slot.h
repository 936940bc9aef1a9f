// The folder in which one task runs.
#pragma once

#include "host/data_dir.h"
#include "host/files.h"
#include "model/project.h"

namespace divvy {

namespace slot_file {
inline constexpr const char* init_data = "init_data.xml";
inline constexpr const char* record = "boinc_task_state.xml";
inline constexpr const char* gpus = "divvy_gpus.xml";
inline constexpr const char* finish = "boinc_finish_called";
inline constexpr const char* temporary_exit = "boinc_temporary_exit";
inline constexpr const char* errors = "stderr.txt";
inline constexpr const char* trickle_up = "trickle_up.xml";
}  // namespace slot_file

// Says whether the slot is now there and empty.
bool clear_slot(const Path& slot);

// Gives the task each of its files under its logical name, and leaves alone what an earlier run
// has made of them. Returns the main program's path from the slot.
Result<Path> furnish_slot(const Path& slot, const DataDir& dir, const Project& project,
                          const Task& task);

// Moves the outputs that the app wrote in the slot to the project's folder.
void collect_outputs(const Path& slot, const DataDir& dir, const Project& project,
                     const Task& task);

}  // namespace divvy
