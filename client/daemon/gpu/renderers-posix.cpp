#include <sys/socket.h>

#include <cstring>
#include <map>

#include "daemon/gpu/renderers.h"
#include "gate/sockets.h"
#include "host/process/process_table.h"

namespace divvy {

namespace {

// As a renderer it could keep every other task off the GPU.
bool is_an_app(const Descriptor& caller) {
    ucred peer{};
    socklen_t size = sizeof peer;
    return getsockopt(caller.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           ProcessTable::descends_from(peer.pid, own_process_id());
}

}  // namespace

class Renderers::RendererListener {
public:
    RendererListener(Renderers& owner, Descriptor listener, int page_file)
        : owner_{owner},
          listener_{std::move(listener)},
          page_file_{page_file},
          arrivals_{owner.loop_, listener_.get(), Readiness::readable, [this] { welcome(); }} {}

private:
    struct Caller {
        Descriptor socket;
        Watch hang_up;
    };

    void welcome() {
        while (Descriptor caller{
            accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)}) {
            if (is_an_app(caller)) continue;
            int index = 0;
            while (callers_.contains(index)) ++index;
            if (index >= gate::max_renderers ||
                !gate::FileMessage::send(caller.get(), page_file_,
                                         static_cast<unsigned char>(index)))
                continue;
            Watch hang_up{owner_.loop_, caller.get(), Readiness::readable,
                          [this, index] { part_with(index); }};
            callers_.emplace(index, Caller{std::move(caller), std::move(hang_up)});
            owner_.note_arrival(index);
        }
    }

    void part_with(int index) {
        callers_.erase(index);
        owner_.note_departure(index);
    }

    Renderers& owner_;
    Descriptor listener_;
    int page_file_;
    Watch arrivals_;
    std::map<int, Caller> callers_;
};

Result<> Renderers::open_listener(int port, const SharedMemory& page) {
    Descriptor listener{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
    const sockaddr_un address = gate::frame_socket_address(port);
    if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        ::listen(listener.get(), SOMAXCONN) != 0) {
        return failure("{}", std::strerror(errno));
    }
    listener_ = std::make_shared<RendererListener>(*this, std::move(listener), page.file());
    return {};
}

}  // namespace divvy
