// The folder in which one task runs.
#pragma once

#include "host/app/task_files.h"
#include "host/system/data_dir.h"
#include "host/system/files.h"
#include "model/state/project.h"

namespace divvy {

namespace slot_file {
inline constexpr const char* init_data = "init_data.xml";
inline constexpr const char* record = "boinc_task_state.xml";
inline constexpr const char* gpus = "divvy_gpus.xml";
inline constexpr const char* run_mark = "divvy_run";
inline constexpr const char* finish = "boinc_finish_called";
inline constexpr const char* temporary_exit = "boinc_temporary_exit";
// Once this is there the slot is the app's, which may delete inputs that it has unpacked.
inline constexpr const char* setup_complete = "boinc_setup_complete";
inline constexpr const char* errors = "stderr.txt";
inline constexpr const char* trickle_up = "trickle_up.xml";
// An output's logical name follows these two.
inline constexpr const char* upload_request = "boinc_ufr_";
inline constexpr const char* upload_status = "boinc_ufs_";
}  // namespace slot_file

// Whether a file of that name at the top of a slot passes between the app and the client.
bool is_for_the_client(const std::string& name);

// Says whether the slot is now there and empty.
bool clear_slot(const Path& slot);
// The same with a folder that is new, to which no earlier task's process has been let in.
bool renew_slot(const Path& slot);

// Where the output of that number is set aside while it is packed.
Path unpacked_output(const Path& slot, std::size_t number);

// Without stderr, which the client keeps short itself.
Bytes size_of_slot(const Path& slot);

struct FileMove {
    Path from;
    Path to;
};

struct SlotSetup {
    Path program;                  // from the slot
    std::vector<FileMove> copies;  // that have yet to be made
    std::string defect;            // in the task's description, for which it can never start
};

// Gives the task a link to each of its files under its logical name, unless the slot has been
// set up before.
Result<SlotSetup> set_up_slot(const Path& slot, const DataDir& dir, const Project& project,
                              const Task& task);

// Makes the links lead to the project's new folder.
void follow_move(const Path& slot, const std::string& old_url, const std::string& url);

// For a task that has a slot.
TaskPlaces places_of(const DataDir& dir, const Project& project, const Task& task);

// Gives the files that belong to no task their logical names, in the project's folder.
void link_own_files(const DataDir& dir, const Project& project);

}  // namespace divvy
