// The time gate in one process: holds launches back until they may go, gathers them into batches,
// and lets the app sleep while it waits. It knows nothing of any GPU API.
#pragma once

#include <span>

#include "gate/app_link.h"
#include "gate/pacing/batching.h"
#include "gate/pacing/bursts.h"
#include "gate/pacing/patience.h"
#include "gate/pacing/waiting_line.h"
#include "gate/pacing/watcher.h"

namespace divvy::gate {

// A wait of the app's for its work.
struct Wait {
    Scope scope;
    // For a wait on an event, which covers a stream if that is the stream's last one.
    const void* event = nullptr;
    // Asks the driver whether the wait is over. Without it, the pacer needs an event of its own.
    const FunctionRef<bool()>* is_over = nullptr;
    bool may_sleep = true;
};

class Pacer {
public:
    // The process's pacer, or null if it is no task's. Drivers' entry points carry no context, so
    // there is exactly one.
    static Pacer* of_this_process();

    // Tells the client that a hook is in place, so that the task need not be stopped from outside.
    static void report_in();

    struct Setup {
        Place place;
        Footprint planned;
        int device_units = 0;
        bool follows_each_launch = false;
    };

    // Comes before any other call. `watch` is then run on a thread of its own, until `close`.
    void attach(const Clock& clock, const Setup& setup);
    void watch();
    // Gives the work in flight a moment to end, and leaves the driver alone from then on.
    void close();
    bool is_closed() const { return tracker_.is_closed(); }

    Seat& seat() const { return arbiter_.seat(); }
    bool is_limited() const { return arbiter_.is_limited(); }

    // Says whether the process's work runs on its own units alone. Until then it counts as running
    // on all.
    void set_confined(bool is_confined);

    // Calls `enqueue` once the launch may go, and tells it whether the pacer wants its event.
    void run(const Launch& launch, FunctionRef<Queued(bool wants_event)> enqueue);
    // For work of the gate's own that has ended when `work` returns, and must not be disturbed.
    void run_alone(FunctionRef<void()> work);
    // Calls `release` once a launch of that kind may go, and follows the launches that it gives.
    void run_released(Kind first, Callbacks callbacks, FunctionRef<std::span<Released>()> release);

    // Sleeps for as long as much work is left, and then makes the call, in which a driver may spin.
    // That gives `pending` if its return says nothing of the work.
    void wait(const Wait& wait, FunctionRef<WorkState()> call);
    // The app has put that event behind all the work in the stream.
    void note_event(const Stream& stream, const void* event);

    // Ends the batches in those streams, before the app makes it unsafe to put markers in them.
    void seal(const Scope& scope, Callbacks callbacks);
    // The same for a stream that is about to be destroyed, and whose handle may come again.
    void forget(const Stream& stream, Callbacks callbacks);
    // Returns once no event of any launch is held.
    void drain();

    // Around a callback of the app's.
    void enter_callback();
    void leave_callback() { --running_callbacks_; }

    // For how long in all the gate has kept the process's work off an idle device.
    Nanoseconds held_total() const { return held_total_; }

    // For an app that uses Divvy's API.
    AppView view() const;
    // Ends the process's turn, and sleeps until its budget and the frames allow a launch.
    void yield();

private:
    struct Admission {
        Nanoseconds at = 0;
        Forecast forecast;
        Filling batch;
    };
    struct Ending {
        bool ends_batch = false;
        bool is_sample = false;
        bool is_new = false;
    };

    Admission admit(const Launch& launch, bool may_hold);
    void record(const Launch& launch, const Admission& admission, const Ending& ending,
                const Queued& queued);
    void record_in_stride(const Launch& launch, const Queued& queued);
    bool lacks_room(const Admission& admission, Nanoseconds entered);
    bool is_out_of_patience(Nanoseconds entered, Nanoseconds now);
    bool is_behind_callback(Callbacks callbacks, Nanoseconds now) const;
    bool must_wait_by_forecast(Callbacks callbacks, Nanoseconds now) const;
    void wait_for_own_work(Callbacks callbacks);
    void wait_out(const Hold& hold, Callbacks callbacks, Nanoseconds now);
    Bounds bounds() const;
    Filling filling_of(const Stream& stream, Nanoseconds now);
    Ending ending_of(const Launch& launch, const Admission& admission);
    void end_batch(Batch& batch, const Launch& launch, const Ending& ending);
    void follow(Released& launch, Nanoseconds entered, Nanoseconds now);
    void sleep_through(const Scope& scope, const Wait& wait, bool covers_all);
    void reopen_unseen(const Scope& scope);
    void seal_locked(const Scope& scope, Callbacks callbacks);

    const Clock* clock_ = nullptr;
    Setup setup_;
    Mutex mutex_;
    Arbiter arbiter_;
    WorkMeter meter_;
    Tracker tracker_;
    Watcher watcher_;
    Bursts bursts_;
    Patience patience_;
    WaitingLine line_;

    std::atomic<bool> is_in_stride_ = false;
    Nanoseconds held_until_ = 0;
    std::atomic<Nanoseconds> held_total_ = 0;
    std::atomic<int> running_callbacks_ = 0;
    std::atomic<Nanoseconds> callback_began_ = 0;
};

}  // namespace divvy::gate
