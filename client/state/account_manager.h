// What an account manager's wishes mean for a project.
#pragma once

#include <optional>
#include <span>

#include "model/state/state.h"

namespace divvy {

// The project that an entry of a manager's reply means, which may have moved since the manager
// learned of it. Null if there is none.
Project* project_listed_as(State& state, const std::string& url);

// The one that counts, of the entries that mean the project. There must be one.
const AmAccount& entry_for(const Project& project, std::span<const AmAccount> entries);

// Attaching and detaching are left to the caller.
void follow_account_manager(Project& project, const AmAccount& account, bool is_dynamic);

// The caller stores the whole state afterwards.
void abort_unstarted(State& state, Project& project, Time now);

// Makes the project the user's own again.
void release_from_account_manager(Project& project);

// Why a manager may not steer a project that the user attached, if it may not. Steering lets it
// detach the project and learn its key, so it must first show that it has the same account.
std::optional<std::string> objection_to_steering(const Project& project, const AmAccount& account);

// A manager may renew a weak key, which cannot change the account. It may not swap accounts.
bool may_replace_account_key(const std::string& old_key, const std::string& new_key);

// Whether a manager that chooses projects by their work has chosen only ones that give none.
bool is_starved(const State& state);

}  // namespace divvy
