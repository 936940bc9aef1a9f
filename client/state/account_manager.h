// What an account manager's wishes mean for a project.
#pragma once

#include "model/state/state.h"

namespace divvy {

// Attaching and detaching are left to the caller.
void follow_account_manager(Project& project, const AmAccount& account, bool is_dynamic);

// The caller stores the whole state afterwards.
void abort_unstarted(State& state, Project& project, Time now);

// Makes the project the user's own again.
void release_from_account_manager(Project& project);

// A manager may renew a weak key, which cannot change the account. It may not swap accounts.
bool may_replace_account_key(const std::string& old_key, const std::string& new_key);

// Whether a manager that chooses projects by their work has chosen only ones that give none.
bool is_starved(const State& state);

}  // namespace divvy
