// Taking in what a scheduler reply or an app_info.xml describes.
#pragma once

#include <string>
#include <vector>

#include "model/plan/contact.h"
#include "model/state/state.h"

namespace divvy {

// Updates the project from its reply to `contact`: account figures, acknowledged and new tasks,
// and when to ask again. Returns a sentence for each part that was refused. Aborts, trickle
// messages, feeds, the signing key and the meaning of preferences are left to the caller. `chance`
// is as in backoff.h.
std::vector<std::string> accept_reply(State& state, Project& project, const SchedulerReply& reply,
                                      const Contact& contact, Time now, double chance);

// An account manager's resource share comes before the project's own.
void accept_preferences(Project& project, const ProjectPreferences& preferences);

// Adds today's credit to the history, of which that many days are kept.
void record_credit(Project& project, int days, Time now);

// Replaces the project's apps with the user's own.
void accept_user_apps(Project& project, const AppCatalog& catalog);

}  // namespace divvy
