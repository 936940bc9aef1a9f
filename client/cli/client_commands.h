// The commands that put one question to a running client.
#pragma once

#include "cli/command_line.h"

namespace divvy {

Result<> show_gpus(RpcClient& client, const Invocation& invocation);
Result<> set_gpu(RpcClient& client, const Invocation& invocation);
Result<> show_reasons(RpcClient& client, const Invocation& invocation);
Result<> show_history(RpcClient& client, const Invocation& invocation);

}  // namespace divvy
