// Attached projects: bringing them in at start-up, and adding one.
#pragma once

#include <optional>
#include <string>

#include "daemon/core/inputs.h"
#include "daemon/core/store.h"
#include "model/base/result.h"

namespace divvy {

// Completes the loaded state from the account files and each project's app_info.xml.
void load_projects(State& state, const DataDir& dir, Log& log);

// Squares the state with itself and with the files and slots that are really there.
void repair_state(State& state, const DataDir& dir, Log& log, const Inputs& inputs);

// Different URLs can give one name for a folder. `own` may be null.
bool shares_folder_with_another(const State& state, const std::string& url, const Project* own);

Result<> attach_project(Store& store, Log& log, const Options& options, const Account& wanted);

// The account in project_init.xml, perhaps without its key. The file goes once that is attached.
std::optional<Account> account_to_init(const Store& store, Log& log);

// The file holds the account key, so only its owner may read it.
Result<> save_account(const DataDir& dir, const Account& account);

}  // namespace divvy
