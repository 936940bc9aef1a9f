// Attached projects: bringing them in at start-up, and adding one.
#pragma once

#include <string>

#include "daemon/context.h"
#include "model/result.h"

namespace divvy {

// Completes the loaded state from the account files, each project's app_info.xml and the files
// that are really there.
void load_projects(Context& context);

Result<> attach_project(Context& context, const std::string& url, const std::string& authenticator);

// The file holds the account key, so only its owner may read it.
Result<> save_account(const DataDir& dir, const Account& account);

}  // namespace divvy
