// An app version that keeps failing, or that the computer cannot start, is held: none of its tasks
// starts for a pause, and then one does. If that outlasts the failures so far, all may. Each
// further failure doubles the pause, and a task that succeeds ends the hold.
#pragma once

#include <string>
#include "model/state/project.h"

namespace divvy {

// Null if there is none.
const AppHold* hold_of(const Project& project, const AppVersion& version);
// Begins one, which does not yet hold anything, if there is none.
AppHold& hold_for(Project& project, const AppVersion& version);

enum class Admission { none, one, all };
Admission admission_under(const AppHold& hold, Time now);

// Without a `start_error`, the app is what has failed.
void pause_app(AppHold& hold, const std::string& start_error, Time now);

// One of its tasks is starting.
void begin_trial(AppHold& hold, Time now);

}  // namespace divvy
