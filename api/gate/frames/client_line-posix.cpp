#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "gate/control_page.h"
#include "gate/environment.h"
#include "gate/frames/client_line.h"
#include "gate/sockets.h"

namespace divvy::gate {
namespace {

// Anyone may listen at that address, and a file that could shrink could crash the renderer.
FramePage* page_in(int file) {
    const int seals = fcntl(file, F_GET_SEALS);
    const bool is_safe = seals > 0 && (seals & F_SEAL_SHRINK) != 0;
    void* const page = is_safe ? map_page(file, sizeof(FramePage)) : nullptr;
    close(file);
    return static_cast<FramePage*>(page);
}

}  // namespace

void ClientLine::attend() {
    if (connection_ < 0) {
        connection_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        const sockaddr_un address =
            frame_socket_address(number_from_environment(variable::client_port));
        if (connect(connection_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
            return hang_up();
    }
    FileMessage invitation;
    const ssize_t received = invitation.receive(connection_);
    if (received < 0 && errno == EAGAIN) return;
    if (received <= 0 || page_ != nullptr) return hang_up();
    page_ = page_in(invitation.file());
    index_ = invitation.byte();
    if (page_ == nullptr || index_ >= page_->renderers.size()) hang_up();
}

void ClientLine::hang_up() {
    if (page_ != nullptr) munmap(page_, sizeof(FramePage));
    close(connection_);
    page_ = nullptr;
    connection_ = -1;
}

}  // namespace divvy::gate
