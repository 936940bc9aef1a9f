// The time gate in one process: holds launches back until they may go, follows them to their end,
// and lets the app sleep while it waits. It knows nothing of any GPU API.
//
// Ends are found by polling, since drivers' callbacks may come late or not at all. A thread that
// waits in the gate polls for itself, and a thread of the gate's does when none is there.
#pragma once

#include "gate/app_link.h"
#include "gate/arbiter.h"
#include "gate/backlog.h"
#include "gate/function_ref.h"

namespace divvy::gate {

class Pacer {
public:
    // The process's pacer, or null if it is no task's. Drivers' entry points carry no context, so
    // there is exactly one.
    static Pacer* of_this_process();

    // Tells the client that a hook is in place, so that the task need not be stopped from outside.
    static void report_in();

    Seat& seat() { return arbiter_.seat(); }

    // Says whether the process's work runs on its own units alone. Until then it counts as running
    // on all.
    void set_confined(bool is_confined);

    // Calls `enqueue` once the launch may go. That gives the driver's event for it, or null if
    // there is nothing to follow or it is told that the launch will not be followed.
    void run(Launch launch, FunctionRef<void*(bool is_followed)> enqueue);

    // Sleeps for as long as `is_done` is false and much work is left, and then calls `wait`, in
    // which a driver may spin.
    void sleep_through(FunctionRef<bool()> is_done, FunctionRef<void()> wait);
    // After a reset drivers may give the same errors as for an app's own fault. What tells a reset
    // is the stall before it, which any process with work in flight sees.
    void note_failed_wait();
    // `owner` is a queue or a context.
    bool has_work_in(const void* owner);
    // Returns once no event of any launch is held.
    void drain();

    // For how long in all the gate has kept the process's work off an idle device.
    Nanoseconds held_total() const { return held_total_; }

    // For an app that uses Divvy's API.
    AppView view();
    // Ends the process's turn, and sleeps until its budget and the frames allow a launch.
    void yield();

private:
    enum class Timing { exact, unattended };

    bool attach();
    bool admit(Launch& launch);
    Hold hold_for(const Launch& launch, Nanoseconds now);
    bool has_room_for(const Launch& launch, Nanoseconds now);
    bool is_timing_batch(Nanoseconds now);
    bool is_stuck(const Launch& launch, Nanoseconds waiting_since, Nanoseconds now) const;
    void wait_out(const Hold& hold, Nanoseconds now);

    void poll(Timing timing);
    void retire(Nanoseconds end, Nanoseconds now);
    void settle(Nanoseconds end, Nanoseconds now);
    void note_outcome(const Launch& launch, Nanoseconds duration);
    void nap_unlocked(Nanoseconds duration);
    Nanoseconds poll_interval(Nanoseconds now);
    Nanoseconds work_ahead(Nanoseconds now) const;
    bool is_idle() const { return backlog_.is_empty() && enqueuing_ == 0; }

    void watch();
    void close();

    Mutex mutex_;
    Arbiter arbiter_;
    Backlog backlog_;
    Durations durations_;
    int device_units_ = 0;
    int planned_units_ = 0;
    int enqueuing_ = 0;  // launches that are admitted but not yet in the backlog
    int attending_ = 0;  // app threads that will see the end of the work by themselves
    Nanoseconds last_poll_ = 0;
    Nanoseconds last_progress_ = 0;
    Nanoseconds trusted_nap_ = 0;  // grows while launches take as long as expected
    Nanoseconds held_until_ = 0;
    Nanoseconds reset_suspected_until_ = 0;
    std::atomic<Nanoseconds> held_total_ = 0;

    Bell has_work_{};
    bool watcher_is_parked_ = false;
    bool has_exit_handler_ = false;
    std::atomic<bool> is_polling_ = false;
    std::atomic<bool> is_closed_ = false;
};

}  // namespace divvy::gate
