// Follows a process's batches to their ends by asking the driver.
//
// Ends are found by polling, since drivers' callbacks may come late or not at all. Every function
// here is called with the lock held, and lets go of it while it sleeps or is in the driver, whose
// own threads may call the gate.
#pragma once

#include "gate/function_ref.h"
#include "gate/pacing/work_meter.h"

namespace divvy::gate {

class Tracker {
public:
    void attach(const Clock& clock, Mutex& mutex, Arbiter& arbiter, WorkMeter& meter);

    // Closes the open batches and puts an event behind each. A batch that the app waits for needs
    // none, so it is left alone unless `even_awaited`.
    void mark(const Scope& scope, bool even_awaited);
    // Returns once no other thread is putting an event in those streams.
    void await_marks(const Scope& scope);
    // With `and_others`, also the streams that hold only commands which the pacer does not follow.
    void flush(const Scope& scope, bool and_others = false);
    bool has_event_in(const Scope& scope) const;
    void discard(const Stream& stream, void* event);

    // `slept` is the sleep before this poll. Work that has ended is taken to have ended halfway.
    void poll(Nanoseconds slept);
    // Sleeps for at most that long, or less if the work should end sooner, and polls.
    void nap_and_poll(Nanoseconds longest);
    Nanoseconds polled_at() const { return polled_at_; }
    Nanoseconds flushed_at() const { return flushed_at_; }
    // Until then some thread of the app will see the work end, and the gate's own need not.
    Nanoseconds attended_until() const { return attended_until_; }

    // Work that was only taken to have ended may yet run or hang. So it is followed again once the
    // app gives a way to see its end.
    void reopen_unseen(const Scope& scope);
    void forget_unseen(const Scope& scope);

    // Around a wait of the app's for those streams. `begin_wait` gives what `end_wait` needs to
    // tell the batches that the wait covers.
    std::uint64_t begin_wait(const Scope& scope);
    void attend_until(Nanoseconds time) { attended_until_ = time; }
    void end_wait(const Scope& scope, std::uint64_t ticket, WorkState outcome);
    // For a batch whose end the caller has just seen.
    void end(Batch& batch);

    void unlocked(FunctionRef<void()> action);
    void in_driver(FunctionRef<void()> call);

    // After this the driver is never called. It takes no lock, and nor does `is_in_driver`.
    void close() { is_closed_ = true; }
    bool is_closed() const { return is_closed_; }
    bool is_in_driver() const { return driver_calls_ > 0; }

private:
    void mark(Batch& batch);
    void ask_about_events(const Scope& scope);
    void conclude(Nanoseconds end, Nanoseconds now);
    void release_ended();

    const Clock* clock_ = nullptr;
    Mutex* mutex_ = nullptr;
    Arbiter* arbiter_ = nullptr;
    WorkMeter* meter_ = nullptr;
    Backlog* backlog_ = nullptr;
    // Streams whose last work was taken to have ended. When it is full, the last place is reused.
    std::array<Stream, 16> unseen_{};
    int loose_waits_ = 0;  // for events that end no batch, and so may be behind any
    Nanoseconds polled_at_ = 0;
    Nanoseconds flushed_at_ = 0;
    Nanoseconds attended_until_ = 0;
    std::atomic<int> driver_calls_ = 0;
    std::atomic<bool> is_closed_ = false;
};

}  // namespace divvy::gate
