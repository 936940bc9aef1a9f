#include <sys/socket.h>

#include <algorithm>
#include <cstring>

#include "daemon/renderers.h"
#include "gate/environment.h"

namespace divvy {
namespace {

bool invite(const Descriptor& socket, int index, int page_file) {
    gate::FrameInvitation invitation;
    invitation.index = static_cast<unsigned char>(index);
    cmsghdr* const attached = CMSG_FIRSTHDR(&invitation.header);
    *attached = {
        .cmsg_len = CMSG_LEN(sizeof page_file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(CMSG_DATA(attached), &page_file, sizeof page_file);
    return sendmsg(socket.get(), &invitation.header, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
}

}  // namespace

Result<> Renderers::listen(int port) {
    Result<SharedMemory> memory = SharedMemory::create(sizeof(gate::FramePage));
    if (!memory) return error_of(memory);
    listener_ = Descriptor{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
    const sockaddr_un address = gate::frame_socket_address(port);
    if (bind(listener_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        ::listen(listener_.get(), SOMAXCONN) != 0) {
        return failure("divvy-run cannot reach this client: {}", std::strerror(errno));
    }
    memory_ = std::move(*memory);
    arrivals_.emplace(context_.loop, listener_.get(), Readiness::readable, [this] { welcome(); });
    return {};
}

void Renderers::add_to(Environment& environment) const {
    if (memory_) environment[gate::variable::frame_page] = memory_->path();
}

// Of several frame rates the highest holds, as it is not known which GPU a renderer uses.
void Renderers::follow(const Plan& plan) {
    if (!memory_) return;
    bool has_tasks = false;
    Seconds period{};
    for (const GpuPlan& gpu : plan.gpus) {
        const auto is_there = [&](const Placement& each) {
            return each.seat && each.seat->gpu_id == gpu.gpu_id;
        };
        if (!gpu.manners.follow_frames || std::ranges::none_of(plan.placements, is_there)) continue;
        has_tasks = true;
        const Seconds own = gpu.manners.frame_period;
        if (period == Seconds{} || (own > Seconds{} && own < period)) period = own;
    }
    page().has_tasks = has_tasks;
    page().shortest_period = static_cast<gate::Nanoseconds>(period.count() * gate::second);
}

void Renderers::welcome() {
    while (Descriptor caller{
        accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)}) {
        int index = 0;
        while (callers_.contains(index)) ++index;
        if (index >= std::ssize(page().renderers) || !invite(caller, index, memory_->file()))
            continue;
        Watch hang_up{context_.loop, caller.get(), Readiness::readable,
                      [this, index] { part_with(index); }};
        callers_.emplace(index, Caller{std::move(caller), std::move(hang_up)});
    }
    note_presence();
}

void Renderers::part_with(int index) {
    page().renderers.at(index).needed_until = 0;
    page().frame_done.ring();
    callers_.erase(index);
    note_presence();
}

void Renderers::note_presence() {
    const bool has_renderer = !callers_.empty();
    if (std::exchange(context_.desktop.has_renderer, has_renderer) == has_renderer) return;
    context_.log.info(has_renderer ? "A program under divvy-run is drawing"
                                   : "No program under divvy-run is left");
    context_.changed();
}

}  // namespace divvy
