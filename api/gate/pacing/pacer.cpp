// The pacer's handling of launches. Its handling of waits is in pacer_waits.cpp.
#include "gate/pacing/pacer.h"

#include <algorithm>
#include <mutex>
#include <utility>

namespace divvy::gate {
namespace {

// The result of a poll stays valid for this long.
constexpr Nanoseconds stale_after = 200 * microsecond;
// A callback that runs for longer may be waiting for the thread that is held.
constexpr Nanoseconds stalled_callback = millisecond;
// Launches that are less than this apart take the fast path, `record_in_stride`.
constexpr Nanoseconds stride = 50 * microsecond;
// The last places in the backlog are kept for streams that have no open batch.
constexpr int spare_batches = 16;

}  // namespace

void Pacer::attach(const Clock& clock, const Setup& setup) {
    clock_ = &clock;
    setup_ = setup;
    arbiter_.attach(clock, setup.place);
    arbiter_.set_footprint({0, setup.device_units, setup.planned.planned_count});
    meter_.attach(arbiter_);
    tracker_.attach(clock, mutex_, arbiter_, meter_);
    watcher_.attach(clock, arbiter_, meter_, tracker_);
}

void Pacer::watch() {
    const std::scoped_lock lock{mutex_};
    watcher_.run();
}

void Pacer::set_confined(bool is_confined) {
    const std::scoped_lock lock{mutex_};
    const Footprint& planned = setup_.planned;
    arbiter_.set_footprint(is_confined ? planned
                                       : Footprint{0, setup_.device_units, planned.planned_count});
    (is_confined ? seat().proved_confinement : seat().escaped_confinement) = true;
}

// In a queue that is out of order, a launch's event says nothing of the others in its batch.
void Pacer::run(const Launch& launch, FunctionRef<Queued(bool)> enqueue) {
    if (is_in_stride_.load(std::memory_order_relaxed) && !arbiter_.is_limited() && !launch.blocks &&
        !launch.needs_own_event)
        return record_in_stride(launch, enqueue(false));

    mutex_.lock();
    const Admission admission = admit(launch, true);
    const Ending ending = ending_of(launch, admission);
    const bool is_ordered = !launch.stream.is_out_of_order;
    mutex_.unlock();
    const Queued queued = enqueue(ending.ends_batch && (is_ordered || admission.batch.count == 0));

    const std::scoped_lock lock{mutex_};
    record(launch, admission, ending, queued);
}

// With nothing to enforce, a launch that follows closely on others is only noted afterwards, which
// takes the lock and reads the clock once instead of twice.
void Pacer::record_in_stride(const Launch& launch, const Queued& queued) {
    const std::scoped_lock lock{mutex_};
    const Nanoseconds now = clock_->now();
    const Backlog& backlog = meter_.backlog();
    const Forecast forecast = meter_.forecast(launch.kind);
    Batch* const batch = backlog.open_in(launch.stream);
    if (queued.is_queued && batch != nullptr && !forecast.is_new &&
        now - meter_.last_launch() < stride && !bursts_.is_at_last_length() &&
        !ends_free_batch({batch->count, batch->typical, now - batch->opened_at}, backlog.size(),
                         backlog.typical(), forecast)) {
        bursts_.count_launch();
        batch->last_app_event = queued.app_event;
        return meter_.append(*batch, launch.kind, forecast, now);
    }
    const Admission admission = admit(launch, false);
    record(launch, admission, ending_of(launch, admission), queued);
}

void Pacer::record(const Launch& launch, const Admission& admission, const Ending& ending,
                   const Queued& queued) {
    const Nanoseconds now = clock_->now();
    const bool is_in_stride = now - meter_.last_launch() < stride && !meter_.backlog().is_empty();
    is_in_stride_.store(is_in_stride && !setup_.follows_each_launch, std::memory_order_relaxed);
    if (queued.tells_of_loss && !meter_.backlog().is_empty()) seat().lost_device = true;
    Batch* const batch = queued.is_queued ? meter_.add(launch.stream, launch.kind,
                                                       admission.forecast, admission.at, now)
                                          : nullptr;
    if (batch == nullptr) {
        meter_.end_call(now);
        return tracker_.discard(launch.stream, queued.own_event);
    }
    batch->event = queued.own_event;
    batch->last_app_event = queued.app_event;
    const bool has_ended = launch.blocks && !launch.stream.is_out_of_order;
    if (has_ended) meter_.charge(now, now);
    meter_.end_call(now);
    if (has_ended) return tracker_.end(*batch);
    if (ending.ends_batch) end_batch(*batch, launch, ending);
}

void Pacer::run_alone(FunctionRef<void()> work) {
    is_in_stride_ = false;
    run({}, [&](bool) {
        work();
        return Queued{};
    });
}

void Pacer::run_released(Kind first, Callbacks callbacks,
                         FunctionRef<std::span<Released>()> release) {
    mutex_.lock();
    const Nanoseconds entered = admit({.kind = first, .callbacks = callbacks}, true).at;
    mutex_.unlock();
    const std::span<Released> launches = release();

    const std::scoped_lock lock{mutex_};
    const Nanoseconds now = clock_->now();
    for (Released& launch : launches) follow(launch, entered, now);
    meter_.end_call(now);
    watcher_.ask(Watcher::Request::follow);
}

// Commands behind these may still be blocked, so the last batch must not be left for a marker.
void Pacer::follow(Released& launch, Nanoseconds entered, Nanoseconds now) {
    const Backlog& backlog = meter_.backlog();
    const Forecast forecast = meter_.forecast(launch.kind);
    const bool is_long = backlog.size() < Backlog::capacity - spare_batches &&
                         ends_free_batch(filling_of(launch.stream, entered), backlog.size(),
                                         backlog.typical(), forecast);
    Batch* const batch = meter_.add(launch.stream, launch.kind, forecast, entered, now);
    if (batch == nullptr || !(is_long || launch.ends_stream)) return;
    batch->is_open = false;
    batch->event = std::exchange(launch.event, nullptr);
}

void Pacer::enter_callback() {
    if (running_callbacks_++ == 0) callback_began_ = clock_->now();
}

Pacer::Admission Pacer::admit(const Launch& launch, bool may_hold) {
    const Nanoseconds entered = clock_->now();
    const bool has_paused = meter_.is_quiet(entered);
    if (meter_.is_idle() || (has_paused && meter_.presume_end(entered))) {
        arbiter_.review(entered);
        arbiter_.forfeit_idle_credit(entered);
    }
    Admission admission{.at = entered};
    for (;; admission.at = clock_->now(), arbiter_.review(admission.at)) {
        const Nanoseconds now = admission.at;
        admission.forecast = meter_.forecast(launch.kind);
        admission.batch = filling_of(launch.stream, now);
        if (!may_hold || (!arbiter_.is_limited() && !setup_.follows_each_launch)) break;

        meter_.note_alive(now);
        const bool is_stuck = is_behind_callback(launch.callbacks, now);
        if (!is_stuck && lacks_room(admission, entered)) {
            if (is_out_of_patience(entered, now)) break;
            line_.wait(entered, now);
            wait_for_own_work(launch.callbacks);
            continue;
        }
        if (!arbiter_.is_limited()) break;
        if (is_stuck && must_wait_by_forecast(launch.callbacks, now)) {
            tracker_.unlocked([&] { clock_->nap(stalled_callback); });
            continue;
        }
        if (admission.batch.count == 0) meter_.charge(now, now);
        const Nanoseconds ahead = is_stuck ? 0 : meter_.work_ahead(now);
        const Hold hold = arbiter_.ask(admission.forecast.longest, ahead, now);
        if (!hold || (!is_stuck && is_out_of_patience(entered, now))) break;
        wait_out(hold, launch.callbacks, now);
    }
    line_.leave(entered);
    if (has_paused || meter_.is_idle()) bursts_.begin(meter_.is_idle());
    meter_.begin_call(admission.at, admission.at != entered);
    watcher_.note_work();
    return admission;
}

bool Pacer::lacks_room(const Admission& admission, Nanoseconds entered) {
    const bool opens_batch = admission.batch.count == 0;
    if (opens_batch && meter_.backlog().is_full()) return true;
    if (!arbiter_.is_limited()) return false;
    if (opens_batch && line_.is_behind_another(entered, admission.at)) return true;
    const Batch* const oldest = meter_.backlog().oldest();
    if (oldest != nullptr && oldest->is_unsettled && !oldest->is_open) return true;
    return !meter_.is_idle() && !has_room(bounds(), admission.batch,
                                          meter_.work_ahead(admission.at), admission.forecast);
}

bool Pacer::is_out_of_patience(Nanoseconds entered, Nanoseconds now) {
    const Patience::Stall stall{.last_progress = meter_.period().front_since(),
                                .held_since = entered,
                                .work = meter_.backlog().longest(),
                                .has_waited_for_app = meter_.has_work_that_waits_for_app()};
    if (meter_.is_idle() || !patience_.lets_go(stall, now)) return false;
    meter_.note_giving_up(now);
    return true;
}

// Behind a callback, the work in flight may never end while this thread is held.
bool Pacer::is_behind_callback(Callbacks callbacks, Nanoseconds now) const {
    return callbacks == Callbacks::inside ||
           (running_callbacks_ > 0 && now - callback_began_ > stalled_callback);
}

// Behind a callback no end can be waited for, so the work in flight is bounded by its forecast.
bool Pacer::must_wait_by_forecast(Callbacks callbacks, Nanoseconds now) const {
    if (meter_.may_end_in_pause(now)) return true;
    return callbacks != Callbacks::inside && !meter_.is_idle() &&
           meter_.period().expected_end() - now > bounds().backlog;
}

// A driver may keep an event locked until its callback returns, and the callback may need a lock
// that this thread holds. So where callbacks are due, only the gate's own thread asks.
void Pacer::wait_for_own_work(Callbacks callbacks) {
    const Nanoseconds now = clock_->now();
    const bool may_poll = callbacks == Callbacks::none;
    if (may_poll && now - tracker_.polled_at() > stale_after) return tracker_.poll(0);

    tracker_.mark(every_stream, false);
    tracker_.flush(every_stream);
    if (may_poll) return tracker_.nap_and_poll(longest_limited_nap);
    watcher_.ask(Watcher::Request::none);
    const Nanoseconds interval = std::min(meter_.next_nap(now), stalled_callback);
    tracker_.unlocked([&] { clock_->nap(interval); });
}

void Pacer::wait_out(const Hold& hold, Callbacks callbacks, Nanoseconds now) {
    if (!meter_.is_idle() && !is_behind_callback(callbacks, now)) {
        meter_.resume(now);
        if (!meter_.is_launching()) arbiter_.announce_end(meter_.period().expected_end());
        return wait_for_own_work(callbacks);
    }
    if (meter_.pause(now)) watcher_.ask(Watcher::Request::follow_all);
    tracker_.unlocked([&] { hold.wait(*clock_); });
    const Nanoseconds later = clock_->now();
    const Nanoseconds held = later - std::max(now, std::exchange(held_until_, later));
    held_total_ += held;
    seat().held_total += held;
}

Bounds Pacer::bounds() const {
    return bounds_under_limit(arbiter_.page().longest_backlog, arbiter_.page().times_batches);
}

Filling Pacer::filling_of(const Stream& stream, Nanoseconds now) {
    const Batch* const batch = meter_.backlog().open_in(stream);
    if (batch == nullptr) return {};
    return {.count = batch->count,
            .work = arbiter_.is_limited() ? batch->longest : batch->typical,
            .age = now - batch->opened_at};
}

Pacer::Ending Pacer::ending_of(const Launch& launch, const Admission& admission) {
    if (launch.blocks && !launch.stream.is_out_of_order) return {};
    const Backlog& backlog = meter_.backlog();
    const bool is_limited = arbiter_.is_limited();
    Ending ending{.is_sample = bursts_.is_sample(admission.at, is_limited),
                  .is_new = admission.forecast.is_new};
    const bool is_full = is_limited
                             ? ends_limited_batch(bounds(), admission.batch, admission.forecast) ||
                                   bursts_.is_step_of_ramp()
                             : ends_free_batch(admission.batch, backlog.size(), backlog.typical(),
                                               admission.forecast);
    ending.ends_batch =
        launch.needs_own_event || setup_.follows_each_launch ||
        ((is_full || ending.is_sample) && backlog.size() < Backlog::capacity - spare_batches);
    return ending;
}

// The app's own thread never flushes when there is no limit, or when it is inside a callback.
void Pacer::end_batch(Batch& batch, const Launch& launch, const Ending& ending) {
    const Scope stream{.stream = launch.stream.id};
    const bool is_unattended = batch.is_isolated && (ending.is_new || !bursts_.is_waited_for());
    batch.is_open = false;
    if (batch.event == nullptr) tracker_.mark(stream, false);

    const bool is_limited = arbiter_.is_limited();
    const bool may_flush = launch.callbacks != Callbacks::inside;
    if (is_limited && may_flush) tracker_.flush(stream);
    if (ending.is_sample) return watcher_.ask(Watcher::Request::follow_all);
    if (is_unattended || (is_limited && !may_flush)) watcher_.ask(Watcher::Request::follow);
}

// A process that could not be confined has all units, and pays for them in time.
AppView Pacer::view() const {
    const auto seconds = [](Nanoseconds time) { return static_cast<double>(time) / second; };
    const int planned = setup_.planned.planned_count;
    const int units = seat().escaped_confinement ? setup_.device_units : planned;
    AppView view{
        .units = units, .device_units = setup_.device_units, .held_total = seconds(held_total_)};
    if (!arbiter_.page().enforcing) return view;
    view.time = arbiter_.time() * planned / units;
    view.longest_launch = seconds(arbiter_.longest_launch(clock_->now()));
    return view;
}

void Pacer::yield() {
    const std::scoped_lock lock{mutex_};
    arbiter_.end_turn();
    for (Nanoseconds now = clock_->now(); arbiter_.page().enforcing; now = clock_->now()) {
        arbiter_.review(now);
        meter_.charge(now, now);
        const Hold hold = arbiter_.hold_between_launches(now);
        if (!hold) break;
        wait_out(hold, Callbacks::none, now);
    }
    meter_.resume(clock_->now());
}

}  // namespace divvy::gate
