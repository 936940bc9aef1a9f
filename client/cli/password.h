// Finding a client's password where boinccmd finds it.
#pragma once

#include "boinccmd/rpc_client.h"

namespace divvy {

// A password that was given stands. Without any, the calls that are open to all still work.
RpcTarget with_password(RpcTarget target);

}  // namespace divvy
