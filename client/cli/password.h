// Finding a client's password where boinccmd finds it.
#pragma once

#include "boinccmd/rpc_client.h"

namespace divvy {

// A password from the command line is kept. If none is found, calls that need none still work.
RpcTarget with_password(RpcTarget target);

}  // namespace divvy
