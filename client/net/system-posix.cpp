#include "net/system.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

namespace divvy {

void catch_quit_signals(asio::signal_set& signals) {
    for (const int signal : {SIGINT, SIGTERM, SIGQUIT}) signals.add(signal);
    // Under nohup the signal is ignored already, and should stay so.
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) signals.add(SIGHUP);
    std::signal(SIGPIPE, SIG_IGN);
}

void ignore_quit_signals(asio::signal_set& /*signals*/) {
    sigset_t quitting;
    sigemptyset(&quitting);
    for (const int signal : {SIGINT, SIGTERM, SIGQUIT, SIGHUP}) sigaddset(&quitting, signal);
    sigprocmask(SIG_BLOCK, &quitting, nullptr);
}

int copy_socket(int socket) {
    return fcntl(socket, F_DUPFD_CLOEXEC, 0);
}

void close_socket(int socket) {
    close(socket);
}

const bool port_needs_reuse_option = true;

}  // namespace divvy
