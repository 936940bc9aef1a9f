// Keeps the account of one process's work: charges its lane, learns how long launches take, and
// shows the watchdog how old the oldest one is. It calls no driver and never sleeps.
#pragma once

#include "gate/pacing/arbiter.h"
#include "gate/pacing/backlog.h"
#include "gate/pacing/busy_period.h"
#include "gate/pacing/poll_schedule.h"

namespace divvy::gate {

class WorkMeter {
public:
    void attach(Arbiter& arbiter) { arbiter_ = &arbiter; }

    Backlog& backlog() { return backlog_; }
    const BusyPeriod& period() const { return period_; }
    Forecast forecast(Kind kind) const { return durations_.forecast(kind); }

    bool is_idle() const { return backlog_.is_empty() && calls_ == 0; }
    bool is_launching() const { return calls_ > 0; }
    bool is_quiet(Nanoseconds now) const { return calls_ == 0 && now - last_launch_ > quiet_time; }
    Nanoseconds last_launch() const { return last_launch_; }
    // How much of the work in flight is still to come, at most.
    Nanoseconds work_ahead(Nanoseconds now) const;
    // For how long work counts after it was last known to be in flight.
    Nanoseconds patience() const;
    Nanoseconds next_nap(Nanoseconds now) const;

    // Around the driver's call for a launch. `add` gives null if there is no place for it.
    void begin_call(Nanoseconds now, bool was_held);
    Batch* add(const Stream& stream, Kind kind, const Forecast& forecast, Nanoseconds entered,
               Nanoseconds now);
    void end_call(Nanoseconds now);
    // All three at once, for a launch of a known kind that has just returned. Others see it at the
    // next charge.
    void append(Batch& batch, Kind kind, const Forecast& forecast, Nanoseconds now);

    // Opens a batch without launches, for work in that stream that may not have ended after all.
    void reopen(const Stream& stream, Nanoseconds now);

    // If the app has paused and nobody watches its work, takes that to have run as expected.
    void presume(Nanoseconds now);
    // The same, but only where it should all be over. Says whether it was.
    bool presume_end(Nanoseconds now);
    void confirm(Nanoseconds now) { period_.confirm(now); }
    void distrust_times();
    // A launch goes although the work in flight makes no progress. If that work then ends at once,
    // it had been waiting for the app.
    void note_giving_up(Nanoseconds now) { gave_up_at_ = now; }
    bool has_work_that_waits_for_app() const { return work_waits_for_app_; }

    // Shows others that the process is running, and leaves out a stop that it has just been in.
    void note_alive(Nanoseconds now);
    // Around any other call to the driver. Some answer only when the running kernel has ended,
    // which must not look like a stop.
    void begin_query(Nanoseconds now);
    void end_query(Nanoseconds now);
    // Shows others what counts as the process's use of the device.
    void publish();
    void charge(Nanoseconds until, Nanoseconds now);
    // Takes out the batches that are over, after a charge up to their end.
    void retire(Nanoseconds end, Nanoseconds now);

    // While a callback of the app's is held, its work may be stuck behind that callback. It then
    // keeps nobody off the device, and counts only if it is seen to run.
    // `pause` says whether the pause is new.
    bool pause(Nanoseconds now);
    // Work that runs on in a pause is charged only if it ends there, so it is given time to.
    bool may_end_in_pause(Nanoseconds now) const;
    void resume(Nanoseconds now);

    // After a reset drivers may give the same errors as for an app's own fault. What tells a reset
    // is the stall before it, which any process with work in flight sees.
    void note_failure(Nanoseconds now);

private:
    bool is_watched() const;
    bool makes_debt() const;
    void publish_age();
    Nanoseconds end_during_pause(Nanoseconds seen_end);
    void note_outcome(const Batch& batch, const Durations::Timing& timing, Nanoseconds now);
    void vacate(Nanoseconds now);

    Arbiter* arbiter_ = nullptr;
    Backlog backlog_;
    Durations durations_;
    BusyPeriod period_;
    PollSchedule schedule_;
    int calls_ = 0;  // launches that are admitted but not yet in the backlog
    int queries_ = 0;
    Nanoseconds last_launch_ = 0;
    Nanoseconds oldest_since_ = 0;
    Nanoseconds overlaps_since_ = 0;  // with the last work of the process before, or 0
    Nanoseconds paused_at_ = 0;
    Nanoseconds gave_up_at_ = 0;
    bool was_paused_ = false;  // since the last progress
    bool work_waits_for_app_ = false;
    Nanoseconds reset_suspected_until_ = 0;
};

}  // namespace divvy::gate
