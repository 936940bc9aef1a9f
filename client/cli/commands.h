// The functions that carry out Divvy's own commands.
#pragma once

#include "cli/command_line.h"

namespace divvy {

// Each of these puts one question to a running client.
Result<> show_gpus(RpcClient& client, const Invocation& invocation);
Result<> set_gpu(RpcClient& client, const Invocation& invocation);
Result<> show_reasons(RpcClient& client, const Invocation& invocation);
Result<> show_history(RpcClient& client, const Invocation& invocation);
Result<> show_finished(RpcClient& client, const Invocation& invocation);
Result<> show_stats(RpcClient& client, const Invocation& invocation);
Result<> show_metrics(RpcClient& client, const Invocation& invocation);

// Redraws until the user quits. It fails only if the first call does, and later waits for a client
// that has gone.
Result<> run_top(const RpcTarget& target, bool as_json);

// Prints the report, and says whether every file is usable.
bool run_check(const std::vector<std::string>& paths, bool as_json);

Result<> run_simulation(const SimulationOptions& options, bool as_json);

}  // namespace divvy
