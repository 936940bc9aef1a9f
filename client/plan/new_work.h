// Taking in what a scheduler reply or an app_info.xml describes.
#pragma once

#include <string>
#include <vector>

#include "model/contact.h"

namespace divvy {

// Updates the project from its reply to `contact`: account figures, acknowledged and new tasks,
// and when to ask again. Returns a sentence for each part that was refused. Aborts, trickle
// messages and the signing key are left to the caller. `chance` is as in backoff.h.
std::vector<std::string> accept_reply(Project& project, const SchedulerReply& reply,
                                      const Contact& contact, Time now, double chance);

// Replaces the project's apps with the user's own.
void accept_user_apps(Project& project, const AppCatalog& catalog);

}  // namespace divvy
