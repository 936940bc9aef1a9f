// The reasons for which work fetch skips a project, however little work is on hand.
#pragma once

#include <optional>
#include <string>

#include "model/plan/no_fetch_reason.h"
#include "plan/forecast/workload.h"

namespace divvy {

// The scheduler RPC backoff is not counted here, as it ends by itself.
std::optional<NoFetchReason> no_fetch_reason(int project, const std::string& resource,
                                             const Workload& load, const World& world);

// The delay that the server asked for, or the backoff after a failed RPC.
std::optional<NoFetchReason> rpc_backoff_of(const Project& project, Time now);

}  // namespace divvy
