// The gate's own thread. It follows the work that the app has left in flight while it does
// something else, and keeps the meter and the watchdog up to date.
#pragma once

#include "gate/pacing/tracker.h"

namespace divvy::gate {

class Watcher {
public:
    enum class Request {
        none,
        follow,      // flush the batches that have events, and see them end
        follow_all,  // and give the others events first
    };

    void attach(const Clock& clock, Arbiter& arbiter, WorkMeter& meter, Tracker& tracker);

    // These are called with the lock held. `run` returns when the tracker is closed.
    void run();
    void note_work();
    void ask(Request request);

    // Takes no lock.
    void hurry();

private:
    void tend(Nanoseconds slept);
    bool has_neglected_work(Nanoseconds now) const;
    bool is_flush_due(Nanoseconds now) const;
    Nanoseconds tick() const;
    Nanoseconds next_nap(Nanoseconds now) const;

    const Clock* clock_ = nullptr;
    Arbiter* arbiter_ = nullptr;
    WorkMeter* meter_ = nullptr;
    Tracker* tracker_ = nullptr;
    Bell bell_{};
    Request request_ = Request::none;
    bool is_parked_ = false;
    std::atomic<bool> is_hurried_ = false;
};

}  // namespace divvy::gate
