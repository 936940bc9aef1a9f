// Connects to one of the packaged service's sockets.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <memory>
#include <string>

#include "host/system/descriptor.h"

namespace divvy {

// Null if nobody listens there.
inline std::shared_ptr<Descriptor> open_socket(const std::string& path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    auto link = std::make_shared<Descriptor>(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const auto* const general = reinterpret_cast<const sockaddr*>(&address);
    return connect(link->get(), general, sizeof address) == 0 ? link : nullptr;
}

}  // namespace divvy
