// What keeps a project from being asked for a resource's work, however little is on hand.
#pragma once

#include <optional>
#include <string>

#include "model/plan/no_fetch_reason.h"
#include "plan/forecast/workload.h"

namespace divvy {

// Leaves out the pause between requests, which ends by itself.
std::optional<NoFetchReason> no_fetch_reason(int project, const std::string& resource,
                                             const Workload& load, const World& world);

// That the server asked for, or that follows a failure.
std::optional<NoFetchReason> rpc_backoff_of(const Project& project, Time now);

}  // namespace divvy
