// `divvycmd top`: a client's GPUs, tasks and messages, redrawn until the user quits.
#pragma once

#include "boinccmd/rpc_client.h"

namespace divvy {

// Fails only if the first answer does. After that it waits for a client that has gone.
Result<> run_top(const RpcTarget& target, bool as_json);

}  // namespace divvy
