// Reading the files that complete the state file. Nothing here writes, so it is safe beside a
// running client. Each function gives its complaints as lines for the user.
#pragma once

#include <string>
#include <vector>

#include "host/system/data_dir.h"
#include "host/system/files.h"
#include "model/config/config.h"
#include "model/state/state.h"

namespace divvy {

using Complaints = std::vector<std::string>;

// Gives the account to its project, which is added if it is new.
Project& adopt(State& state, const Account& account);

// Puts the account's preferences for the project's venue in force.
void apply_project_preferences(Project& project);

// A file that could not be read whole. What is sound in it has been used.
struct DamagedFile {
    Path path;
    std::string cause;
};

std::vector<DamagedFile> load_accounts(const DataDir& dir, State& state);

// As in stock BOINC, the mere presence of the file keeps the project from sending its own apps.
Complaints load_app_info(const DataDir& dir, const Host& host, Project& project);

// A file with an error leaves the settings as they are, unless there are none to keep.
Complaints load_app_config(const DataDir& dir, Project& project);

// Names the rules that apply to none of the project's apps.
Complaints check_app_config(const DataDir& dir, const Project& project);

// For the venue that the override names, or else the project where the preferences were set.
Complaints load_preferences(const DataDir& dir, const State& state, Preferences& preferences);

// Loads each project's credit statistics, and the daily transfer history.
std::vector<DamagedFile> load_histories(const DataDir& dir, State& state);

}  // namespace divvy
