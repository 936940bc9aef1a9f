// A GPU that runs commands in the order in which they reach it, and one process's driver for it.
#pragma once

#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "gate/pacing/work.h"
#include "virtual_clock.h"

namespace divvy::gate::test {

struct Span {
    Nanoseconds start = 0;
    Nanoseconds end = 0;
};

// How much of the time between `from` and `until` the spans cover. They do not overlap.
Nanoseconds covered(const std::vector<Span>& spans, Nanoseconds from, Nanoseconds until);

struct Device {
    static constexpr Nanoseconds latency = 5 * microsecond;

    Nanoseconds free_at = 0;
    const void* last_user = nullptr;
    // The longest time for which one process's work has waited behind another's.
    Nanoseconds longest_collision = 0;

    Span run(const void* user, Nanoseconds length, Nanoseconds now);
};

// When a driver starts the work that it is given.
enum class Starts {
    at_once,            // NVIDIA's and PoCL
    at_flush,           // ROCm and rusticl
    inside_the_launch,  // and computes on the calling thread, as clover can
    inside_the_flush,
};

class VirtualDriver final : public StreamApi {
public:
    struct Counts {
        int launches = 0;
        int events = 0;
        int flushes = 0;
        int live_events = 0;
    };

    VirtualDriver(const VirtualClock& clock, Device& device, Starts starts)
        : clock_{clock}, device_{device}, starts_{starts} {}

    Stream stream(int index) const;
    // Gives the launch's event if one is wanted.
    void* launch(const Stream& stream, Nanoseconds length, bool wants_event) const;
    void finish(const Stream& stream) const;

    Marker mark(const Stream& stream, const Tail& tail) const override {
        return {takes_markers_ || tail.is_overdue ? launch(stream, 0, true) : nullptr};
    }
    bool flush(const Stream& stream) const override;
    bool defers_flushes() const override { return defers_flushes_; }
    WorkState poll(const Stream& stream, void* event) const override;
    void release(const Stream& stream, void* event) const override;

    const Counts& counts() const { return counts_; }
    // As on rusticl, a query about a command that is running is answered when that has ended.
    void answer_late() { answers_late_ = true; }
    // NVIDIA's queues take none from the gate's thread.
    void take_markers(bool takes_them) { takes_markers_ = takes_them; }
    void defer_flushes(bool defers_them) { defers_flushes_ = defers_them; }
    // Each kernel's time on the device.
    const std::vector<Span>& kernels() const { return kernels_; }
    // The most work that was ever queued and unfinished, since the last call.
    Nanoseconds take_deepest_backlog() { return std::exchange(deepest_backlog_, 0); }

private:
    struct Event {
        Nanoseconds ends_at = 0;  // 0 until the command has reached the device
    };
    struct Held {
        Nanoseconds length = 0;
        Event* event = nullptr;
    };
    struct Queue {
        std::vector<Held> held;
        Nanoseconds held_length = 0;
        Nanoseconds ends_at = 0;
    };

    void start_held(Queue& queue) const;

    const VirtualClock& clock_;
    Device& device_;
    Starts starts_;
    bool answers_late_ = false;
    bool takes_markers_ = true;
    bool defers_flushes_ = false;
    mutable std::map<int, Queue> queues_;
    mutable std::deque<Event> events_;
    mutable std::vector<Span> kernels_;
    mutable Counts counts_;
    mutable Nanoseconds deepest_backlog_ = 0;
};

}  // namespace divvy::gate::test
