#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <mutex>

#include "gate/control_page.h"
#include "gate/environment.h"
#include "gate/frame_page.h"
#include "gate/frames/cadence.h"
#include "gate/frames/frame_link.h"

namespace divvy::gate {
namespace {

constexpr Nanoseconds connection_check = second / 2;
// Tasks go on if a frame takes longer than this, or comes this much later than it was expected.
constexpr Nanoseconds longest_frame = second;
constexpr Nanoseconds longest_delay = 50 * millisecond;
// For kernels that take a little longer than usual.
constexpr Nanoseconds margin = 200 * microsecond;

// The client may start after the renderer, or be restarted under it. Nothing here waits for it.
class Link {
public:
    void begin_frame() {
        const std::scoped_lock lock{mutex_};
        if (is_drawing.exchange(true)) return;
        const Nanoseconds now = monotonic_now();
        cadence_.note_frame(now);
        if (is_wanted()) claim(now, now + longest_frame);
    }

    bool prepare_to_end_frame() {
        const std::scoped_lock lock{mutex_};
        keep_connected(monotonic_now());
        return is_wanted();
    }

    // Gives the time before which the next frame is not to begin.
    Nanoseconds frame_is_drawn() {
        const std::scoped_lock lock{mutex_};
        if (!is_wanted()) return 0;
        const Nanoseconds now = monotonic_now();
        // A period of slack leaves alone a renderer that keeps this rate by itself.
        const Nanoseconds period = std::clamp<Nanoseconds>(page_->shortest_period, 0, second);
        not_before_ = std::max(not_before_ + period, now - period);
        const Nanoseconds next =
            std::max(not_before_ > now ? not_before_ : cadence_.next_frame(), now);
        page_->renderers[index_].frame_done_at = now;
        claim(next - margin, next + longest_delay);
        page_->frame_done.ring();
        return not_before_;
    }

    std::atomic<bool> is_drawing = false;
    std::atomic<bool> has_seen_drawing = false;

private:
    bool is_wanted() const { return page_ != nullptr && page_->has_tasks; }

    void claim(Nanoseconds from, Nanoseconds until) {
        page_->renderers[index_].needed_from = from;
        page_->renderers[index_].needed_until = until;
    }

    void keep_connected(Nanoseconds now) {
        const bool awaits_page = socket_ >= 0 && page_ == nullptr;
        if (!awaits_page && now - checked_at_ < connection_check) return;
        checked_at_ = now;
        if (socket_ < 0) {
            socket_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
            const sockaddr_un address =
                frame_socket_address(number_from_environment(variable::client_port));
            if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
                return hang_up();
        }
        FrameInvitation invitation;
        const ssize_t received = recvmsg(socket_, &invitation.header, MSG_CMSG_CLOEXEC);
        if (received < 0 && errno == EAGAIN) return;
        if (received <= 0 || page_ != nullptr || !accept(invitation)) hang_up();
    }

    // Anyone may listen at that address, and a file that could shrink could crash the renderer.
    bool accept(FrameInvitation& invitation) {
        const cmsghdr* const attached = CMSG_FIRSTHDR(&invitation.header);
        if (attached == nullptr || attached->cmsg_type != SCM_RIGHTS) return false;
        int file = -1;
        std::memcpy(&file, CMSG_DATA(attached), sizeof file);
        const int seals = fcntl(file, F_GET_SEALS);
        if (seals > 0 && (seals & F_SEAL_SHRINK) != 0)
            page_ = static_cast<FramePage*>(map_page(file, sizeof(FramePage)));
        close(file);
        index_ = invitation.index;
        return page_ != nullptr && index_ < page_->renderers.size();
    }

    void hang_up() {
        if (page_ != nullptr) munmap(page_, sizeof(FramePage));
        close(socket_);
        page_ = nullptr;
        socket_ = -1;
    }

    Mutex mutex_;
    int socket_ = -1;
    FramePage* page_ = nullptr;
    std::size_t index_ = 0;
    Nanoseconds checked_at_ = 0;
    Nanoseconds not_before_ = 0;
    Cadence cadence_;
};

// The hooks are called with no context, so a process has exactly one.
Link& link() {
    static constinit Link only;
    return only;
}

}  // namespace

void note_drawing() {
    if (link().has_seen_drawing.load(std::memory_order_relaxed)) return;
    link().has_seen_drawing = true;
    link().begin_frame();
}

void end_frame(FunctionRef<void()> finish, FunctionRef<void()> present) {
    // One API may be built on another, and overlays call these functions too.
    static constinit thread_local bool is_inside = false;
    if (is_inside) return present();
    is_inside = true;

    Nanoseconds not_before = 0;
    if (link().prepare_to_end_frame()) {
        finish();
        not_before = link().frame_is_drawn();
    }
    present();
    for (Nanoseconds now = monotonic_now(); now < not_before; now = monotonic_now())
        nap(not_before - now);

    link().is_drawing = false;
    // Of a renderer that draws by calls that are not hooked, only this much is known.
    if (!link().has_seen_drawing.exchange(false)) link().begin_frame();
    is_inside = false;
}

}  // namespace divvy::gate
