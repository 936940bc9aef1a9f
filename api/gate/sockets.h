// How the client's pages are handed to renderers and to sandboxed tasks on Linux.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstdio>
#include <cstring>

#include "gate/environment.h"

namespace divvy::gate {

// Where a client hands out the frame page: it sends the file, with the index of an entry as one
// byte. The entry is the caller's until it hangs up. The name is abstract, so a crash leaves
// nothing behind.
inline sockaddr_un frame_socket_address(int client_port) {
    sockaddr_un address{.sun_family = AF_UNIX};
    std::snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "divvy-frames-%d",
                  client_port);
    return address;
}

inline constexpr std::array page_variables{variable::page, variable::own_page,
                                           variable::frame_page};

// Where a gate in the sandbox gets a page. Its path leads through /proc into the client, which
// Landlock forbids, so the task's keeper opens it. `keeper` is the value of that variable.
inline sockaddr_un page_socket_address(const char* keeper, const char* page_path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    std::snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "divvy-page-%.32s%.60s",
                  keeper, page_path);
    return address;
}

// A message of one byte and one open file.
class FileMessage {
public:
    FileMessage() = default;
    FileMessage(const FileMessage&) = delete;

    // It never waits.
    static bool send(int socket, int file, unsigned char byte = 0) {
        FileMessage message;
        message.byte_ = byte;
        cmsghdr* const attached = CMSG_FIRSTHDR(&message.header_);
        *attached = {
            .cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        std::memcpy(CMSG_DATA(attached), &file, sizeof file);
        return sendmsg(socket, &message.header_, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
    }

    // Returns as recvmsg does.
    ssize_t receive(int socket) { return recvmsg(socket, &header_, MSG_CMSG_CLOEXEC); }

    unsigned char byte() const { return byte_; }

    // -1 if none has come. The caller closes it.
    int file() const {
        const cmsghdr* const attached = CMSG_FIRSTHDR(&header_);
        int file = -1;
        if (attached != nullptr && attached->cmsg_type == SCM_RIGHTS)
            std::memcpy(&file, CMSG_DATA(attached), sizeof file);
        return file;
    }

private:
    unsigned char byte_ = 0;
    iovec data_{&byte_, 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control_{};
    msghdr header_{.msg_iov = &data_,
                   .msg_iovlen = 1,
                   .msg_control = control_.data(),
                   .msg_controllen = control_.size()};
};

}  // namespace divvy::gate
