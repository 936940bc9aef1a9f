// The pacer's handling of the app's waits, and of the ends of its streams.
#include <algorithm>
#include <mutex>

#include "gate/pacing/pacer.h"

namespace divvy::gate {
namespace {

// Waking late costs about 0.1 ms, which is too much for a short wait. So the driver's own wait
// covers the last part.
constexpr Nanoseconds short_wait = 12 * millisecond;
constexpr Nanoseconds drivers_part = 1500 * microsecond;

}  // namespace

// A wait ends the batches that it covers, with no event and no flush.
void Pacer::wait(const Wait& wait, FunctionRef<WorkState()> call) {
    const std::scoped_lock lock{mutex_};
    const Backlog& backlog = meter_.backlog();
    is_in_stride_.store(false, std::memory_order_relaxed);
    Scope scope = wait.scope;
    const Batch* const last = backlog.newest([&](const Batch& batch) {
        return wait.event != nullptr && batch.last_app_event == wait.event;
    });
    if (last != nullptr && backlog.newest_in(last->stream) == last) scope.stream = last->stream.id;

    const Nanoseconds now = clock_->now();
    if (!backlog.is_empty()) bursts_.note_wait(!meter_.is_quiet(now));
    meter_.presume(now);
    reopen_unseen(scope.is_empty() ? every_stream : scope);
    const std::uint64_t ticket = tracker_.begin_wait(scope);
    const bool covers_all =
        !backlog.is_empty() && !meter_.is_launching() &&
        backlog.newest([](const Batch& batch) { return batch.waiters == 0; }) == nullptr;
    if (covers_all) {
        meter_.confirm(now);
        meter_.publish();
        arbiter_.announce_end(meter_.period().expected_end());
    }
    if (wait.may_sleep) sleep_through(scope, wait, covers_all);

    if (covers_all) tracker_.attend_until(meter_.period().expected_end() + longest_limited_nap);
    WorkState outcome = WorkState::pending;
    tracker_.unlocked([&] { outcome = call(); });
    tracker_.end_wait(scope, ticket, outcome);
}

void Pacer::sleep_through(const Scope& scope, const Wait& wait, bool covers_all) {
    const Backlog& backlog = meter_.backlog();
    const Scope busy = scope.is_empty() ? every_stream : scope;
    Nanoseconds work = 0;
    backlog.for_each(
        [&](const Batch& batch) { work += busy.holds(batch.stream) ? batch.typical : 0; });
    const Nanoseconds began = clock_->now();
    const auto is_nearly_over = [&] {
        const Nanoseconds left = std::min(work, meter_.period().expected_end() - clock_->now());
        return work < short_wait && left < drivers_part;
    };
    const auto is_over = [&] {
        if (wait.is_over == nullptr) return !tracker_.has_event_in(scope);
        bool answer = backlog.is_empty();
        if (!answer) tracker_.in_driver([&] { answer = (*wait.is_over)(); });
        if (!answer && covers_all) meter_.confirm(clock_->now());
        return answer || tracker_.is_closed();
    };
    if (is_nearly_over()) return;
    if (wait.is_over == nullptr) tracker_.mark(scope, true);

    // This stands in for the flush that the driver's own wait would make.
    tracker_.flush(every_stream, true);
    // A driver that computes inside its calls has already finished.
    if (wait.is_over == nullptr) tracker_.poll(0);
    while (!is_over() && !is_nearly_over() && !tracker_.is_closed()) {
        // An app that launches no faster than the GPU computes leaves less work than is forecast.
        // And what is waited for may end long before the rest of the work.
        const Nanoseconds longest = (clock_->now() - began) / (covers_all ? 2 : 8);
        tracker_.nap_and_poll(std::clamp(longest, shortest_nap, longest_limited_nap));
    }
}

void Pacer::reopen_unseen(const Scope& scope) {
    tracker_.reopen_unseen(scope);
    if (!meter_.is_idle()) watcher_.note_work();
}

void Pacer::note_event(const Stream& stream, const void* event) {
    const std::scoped_lock lock{mutex_};
    meter_.backlog().for_each([&](Batch& batch) {
        if (batch.last_app_event == event) batch.last_app_event = nullptr;
    });
    reopen_unseen({.stream = stream.id});
    Batch* const batch = meter_.backlog().newest_in(stream);
    if (batch != nullptr && !stream.is_out_of_order) batch->last_app_event = event;
}

void Pacer::seal(const Scope& scope, Callbacks callbacks) {
    const std::scoped_lock lock{mutex_};
    seal_locked(scope, callbacks);
}

// A callback may have been called from inside the very call that another thread's marker waits for.
void Pacer::seal_locked(const Scope& scope, Callbacks callbacks) {
    reopen_unseen(scope);
    tracker_.mark(scope, true);
    if (callbacks != Callbacks::inside) tracker_.await_marks(scope);
}

void Pacer::forget(const Stream& stream, Callbacks callbacks) {
    const std::scoped_lock lock{mutex_};
    const Scope scope{.stream = stream.id};
    seal_locked(scope, callbacks);
    tracker_.flush(scope);
    tracker_.forget_unseen(scope);
    meter_.backlog().for_each([&](Batch& batch) {
        if (scope.holds(batch.stream)) batch.stream.handle = nullptr;
    });
}

void Pacer::drain() {
    const std::scoped_lock lock{mutex_};
    while (!meter_.backlog().is_empty() && !tracker_.is_closed())
        wait_for_own_work(Callbacks::none);
    while (tracker_.is_in_driver()) tracker_.unlocked([&] { clock_->nap(shortest_nap); });
    tracker_.forget_unseen(every_stream);
}

// BOINC's library exits from a signal handler, perhaps with the lock held, so none is taken. Work
// in flight gets a moment to end: under MPS, a process that dies with some harms the others.
void Pacer::close() {
    if (arbiter_.report().pid != process_id() || other_threads_are_killed()) return;
    const Nanoseconds deadline = clock_->now() + second;
    watcher_.hurry();
    while (arbiter_.worker().is_busy && clock_->now() < deadline) clock_->nap(millisecond);
    tracker_.close();
    while (tracker_.is_in_driver() && clock_->now() < deadline + second) clock_->nap(millisecond);
    watcher_.hurry();
}

}  // namespace divvy::gate
