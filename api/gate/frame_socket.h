// How a client hands the frame page to a renderer on Linux.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstdio>

namespace divvy::gate {

// Where a client hands out the page: it sends the file, with the index of an entry as one byte. The
// entry is the caller's until it hangs up. The name is abstract, so a crash leaves nothing behind.
inline sockaddr_un frame_socket_address(int client_port) {
    sockaddr_un address{.sun_family = AF_UNIX};
    std::snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "divvy-frames-%d",
                  client_port);
    return address;
}

// A message of one byte and one file.
struct FrameInvitation {
    FrameInvitation() = default;
    FrameInvitation(const FrameInvitation&) = delete;

    unsigned char index = 0;
    iovec data{&index, 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr header{.msg_iov = &data,
                  .msg_iovlen = 1,
                  .msg_control = control.data(),
                  .msg_controllen = control.size()};
};

}  // namespace divvy::gate
