// A whole running client: the lock, the daemon and its GUI RPC port.
#pragma once

#include <optional>

#include "daemon/daemon.h"
#include "daemon/startup/flags.h"
#include "net/rpc_socket.h"

namespace divvy {

// Keeps every other BOINC client out of the directory while the descriptor is open.
Result<Descriptor> lock_data_dir(const DataDir& dir);

// Absent if the flags ask for none.
Result<std::optional<RpcListener>> open_rpc_port(EventLoop& loop, const Flags& flags);

std::vector<Device> detect_devices(Log& log);

// Starts `daemon` and runs the loop until it has shut down.
Result<> run_daemon(Daemon& daemon, std::optional<RpcListener>& listener, const Flags& flags);

// As stock BOINC's, with Divvy's own after it.
std::string version_line();

// What `divvy` does without --demo.
Result<> run_client(const Flags& flags);

}  // namespace divvy
