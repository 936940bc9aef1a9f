// The memory through which renderers under divvy-run tell every task's gate when they need the GPU.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstdio>

#include "gate/system.h"

namespace divvy::gate {

// Tasks keep off the GPU from `needed_from` to `needed_until`.
struct Renderer {
    std::atomic<Nanoseconds> frame_done_at;
    std::atomic<Nanoseconds> needed_from;
    std::atomic<Nanoseconds> needed_until;
};

struct FramePage {
    // Set by the client.
    std::atomic<bool> has_tasks;  // otherwise renderers are left alone
    std::atomic<Nanoseconds> shortest_period;

    Bell frame_done;
    std::array<Renderer, 16> renderers;
};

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
