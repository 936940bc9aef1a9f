// Where the event loop differs between systems.
#pragma once

#include <asio/signal_set.hpp>

namespace divvy {

// Whatever asks the process to end then arrives in the set.
void catch_quit_signals(asio::signal_set& signals);
// A signal that comes during shutdown must not turn a clean exit into a kill.
void ignore_quit_signals(asio::signal_set& signals);

int copy_socket(int socket);
void close_socket(int socket);

// Whether a port can be listened on again at once only with SO_REUSEADDR. On Windows that option
// would let two clients share a port.
extern const bool port_needs_reuse_option;

}  // namespace divvy
