// Asking a client for all that `divvycmd top` shows.
#pragma once

#include "boinccmd/rpc_client.h"
#include "view/overview.h"

namespace divvy {

// On a connection of its own, with the password as it is now, so a restart makes no difference.
Result<Overview> query_overview(const RpcTarget& target);

}  // namespace divvy
