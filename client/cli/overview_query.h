// Asking a client for all that `divvycmd top` shows.
#pragma once

#include "boinccmd/rpc_client.h"
#include "view/overview.h"

namespace divvy {

// Each query connects and reads the password afresh, so it also works after the client restarts.
Result<Overview> query_overview(const RpcTarget& target);

Result<std::vector<GpuReport>> query_gpu_reports(RpcClient& client);

}  // namespace divvy
