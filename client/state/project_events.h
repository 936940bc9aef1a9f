// What the user, a server or the network may do to a project as a whole.
#pragma once

#include <string>

#include "model/config/config.h"
#include "model/state/state.h"
#include "state/effects.h"

namespace divvy {

// Has it contacted now, with its backoffs and quarantines forgotten.
struct UpdateProject {
    std::string url;
};
Effects apply(State& state, const UpdateProject& event, Time now);

// Forgets its tasks, and the apps and files that it sent. Its processes must be gone.
struct ResetProject {
    std::string url;
    bool detaches = false;
};
Effects apply(State& state, const ResetProject& event, Time now);

// `chance` is as in backoff.h.
struct SchedulerFailed {
    std::string url;
    std::string cause;
    Seconds least_pause{};
    RetryTimes times;
    double chance = 0;
};
Effects apply(State& state, const SchedulerFailed& event, Time now);

// A reply has named the project's URL, which may be a new one.
struct UrlOffered {
    std::string url;
    std::string offered;
};
Effects apply(State& state, const UrlOffered& event, Time now);

// Work on a task goes by the project's URL, so a move waits until there is none.
bool is_ready_to_move(const Project& project);

// Its folder is at the new place already.
struct ProjectMoved {
    std::string url;
    std::string new_url;
};
Effects apply(State& state, const ProjectMoved& event, Time now);

// An account manager has attached, by an old URL, an account that was attached already.
struct ProjectDoubled {
    std::string url;
    std::string original_url;
};
Effects apply(State& state, const ProjectDoubled& event, Time now);

// Ends every backoff that came of a failure.
struct NetworkAvailable {};
Effects apply(State& state, NetworkAvailable event, Time now);

}  // namespace divvy
