#include "host/app/page_lender-posix.h"

#include <fcntl.h>
#include <unistd.h>

#include <random>

#include "gate/sockets.h"
#include "host/process/process_table.h"

namespace divvy {

// Each process gets the page opened anew, as the locks by which it claims its entry belong to that.
void PageLender::lend() const {
    const Descriptor caller{accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC)};
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(caller.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
        !ProcessTable::descends_from(peer.pid, getpid()))
        return;
    if (const Descriptor page{open(path.c_str(), O_RDWR | O_CLOEXEC)})
        gate::FileMessage::send(caller.get(), page.get());
}

std::optional<std::vector<PageLender>> lend_pages(Environment& environment) {
    std::vector<PageLender> lenders;
    for (const char* name : gate::page_variables) {
        if (!environment.contains(name)) continue;
        std::string& keeper = environment[gate::variable::keeper];
        if (std::random_device random; keeper.empty())
            keeper = fmt::format("{:08x}{:08x}", random(), random());
        const sockaddr_un address =
            gate::page_socket_address(keeper.c_str(), environment[name].c_str());
        Descriptor listener{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
        if (!listener ||
            bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) !=
                0 ||
            listen(listener.get(), SOMAXCONN) != 0)
            return std::nullopt;
        lenders.push_back({std::move(listener), environment[name]});
    }
    return lenders;
}

}  // namespace divvy
