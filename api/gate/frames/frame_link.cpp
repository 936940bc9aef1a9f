#include "gate/frames/frame_link.h"

#include <mutex>

#include "gate/frames/cadence.h"
#include "gate/frames/client_line.h"

namespace divvy::gate {
namespace {

constexpr Nanoseconds connection_check = second / 2;
// Tasks go on if a frame takes longer than this, or comes this much later than it was expected.
constexpr Nanoseconds longest_frame = second;
constexpr Nanoseconds longest_delay = 50 * millisecond;
// For kernels that take a little longer than usual.
constexpr Nanoseconds margin = 200 * microsecond;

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
        const Nanoseconds period =
            std::clamp<Nanoseconds>(line_.page()->shortest_period, 0, second);
        not_before_ = std::max(not_before_ + period, now - period);
        const Nanoseconds next =
            std::max(not_before_ > now ? not_before_ : cadence_.next_frame(), now);
        line_.entry().frame_done_at = now;
        claim(next - margin, next + longest_delay);
        line_.page()->frame_done.ring();
        return not_before_;
    }

    std::atomic<bool> is_drawing = false;
    std::atomic<bool> has_seen_drawing = false;

private:
    bool is_wanted() const { return line_.page() != nullptr && line_.page()->has_tasks; }

    void claim(Nanoseconds from, Nanoseconds until) {
        line_.entry().needed_from = from;
        line_.entry().needed_until = until;
    }

    void keep_connected(Nanoseconds now) {
        if (!line_.awaits_page() && now - checked_at_ < connection_check) return;
        checked_at_ = now;
        line_.attend();
    }

    Mutex mutex_;
    ClientLine line_;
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
    // If the renderer's drawing calls are not hooked, its frame is taken to begin here.
    if (!link().has_seen_drawing.exchange(false)) link().begin_frame();
    is_inside = false;
}

}  // namespace divvy::gate
