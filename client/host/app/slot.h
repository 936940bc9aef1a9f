// The folder in which one task runs.
#pragma once

#include "host/system/data_dir.h"
#include "host/system/files.h"
#include "model/state/project.h"

namespace divvy {

namespace slot_file {
inline constexpr const char* init_data = "init_data.xml";
inline constexpr const char* record = "boinc_task_state.xml";
inline constexpr const char* gpus = "divvy_gpus.xml";
inline constexpr const char* finish = "boinc_finish_called";
inline constexpr const char* temporary_exit = "boinc_temporary_exit";
inline constexpr const char* errors = "stderr.txt";
inline constexpr const char* trickle_up = "trickle_up.xml";
// An output is set aside under this name, and a number, while it is packed.
inline constexpr const char* unpacked = "divvy_unpacked_";
// An output's logical name follows these two.
inline constexpr const char* upload_request = "boinc_ufr_";
inline constexpr const char* upload_status = "boinc_ufs_";
}  // namespace slot_file

// Says whether the slot is now there and empty.
bool clear_slot(const Path& slot);

// Without stderr, which the client keeps short itself.
Bytes size_of_slot(const Path& slot);

struct FileMove {
    Path from;
    Path to;
};

struct SlotSetup {
    Path program;                  // from the slot
    std::vector<FileMove> copies;  // that have yet to be made
};

// Gives the task a link to each of its files under its logical name, and leaves alone what an
// earlier run has made of them.
Result<SlotSetup> set_up_slot(const Path& slot, const DataDir& dir, const Project& project,
                              const Task& task);

// For when the project's folder has moved. `set_up_slot` makes the links again.
void remove_links(const Path& slot);

// The outputs that the app writes in the slot, and where they belong.
std::vector<FileMove> outputs_in(const Path& slot, const DataDir& dir, const Project& project,
                                 const Task& task);

// Gives the files that belong to no task their logical names, in the project's folder.
void link_own_files(const DataDir& dir, const Project& project);

}  // namespace divvy
