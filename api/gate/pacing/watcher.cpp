#include "gate/pacing/watcher.h"

#include <algorithm>
#include <utility>

namespace divvy::gate {
namespace {

// With no limit, the driver is disturbed by a marker or a flush at most this often.
constexpr Nanoseconds free_interval = 50 * millisecond;
// The thread keeps looking for this long after the last launch, as waking it would slow the next.
constexpr Nanoseconds linger = 100 * millisecond;
constexpr Nanoseconds parked_nap = 3600 * second;

}  // namespace

void Watcher::attach(const Clock& clock, Arbiter& arbiter, WorkMeter& meter, Tracker& tracker) {
    clock_ = &clock;
    arbiter_ = &arbiter;
    meter_ = &meter;
    tracker_ = &tracker;
}

void Watcher::run() {
    for (Nanoseconds nap = 0; !tracker_->is_closed();) {
        const std::uint32_t heard = bell_.rings;
        tend(std::min(nap, tick()));
        nap = next_nap(clock_->now());
        is_parked_ = nap == parked_nap;
        tracker_->unlocked([&] { clock_->await(bell_, heard, nap); });
    }
}

void Watcher::note_work() {
    if (std::exchange(is_parked_, false)) clock_->ring(bell_);
}

void Watcher::ask(Request request) {
    request_ = std::max(request_, request);
    clock_->ring(bell_);
}

void Watcher::hurry() {
    is_hurried_ = true;
    clock_->ring(bell_);
}

void Watcher::tend(Nanoseconds slept) {
    const Request request = std::exchange(request_, Request::none);
    Nanoseconds now = clock_->now();
    meter_->note_alive(now);
    arbiter_->review(now);
    const bool is_attended =
        now < tracker_->attended_until() && now - tracker_->polled_at() < tick();
    if (request != Request::none) tracker_->flush(every_stream);
    if (!is_attended) tracker_->poll(request == Request::none ? slept : 0);

    now = clock_->now();
    const bool is_neglected = has_neglected_work(now);
    const bool has_paused = arbiter_->is_limited() && meter_->is_quiet(now);
    const bool marks = is_neglected || has_paused || request == Request::follow_all || is_hurried_;
    if (marks) tracker_->mark(every_stream, is_neglected);
    if (is_flush_due(clock_->now()) || (marks && tracker_->has_event_in(every_stream)))
        tracker_->flush(every_stream);
}

// Work also counts as neglected if the thread that waits for it has been suspended.
bool Watcher::has_neglected_work(Nanoseconds now) const {
    return !meter_->is_launching() && now - meter_->period().confirmed_at() > free_interval;
}

// A driver may hold work back until a flush, and the work would then seem to hang.
bool Watcher::is_flush_due(Nanoseconds now) const {
    const auto is_held_back = [](const Batch& batch) {
        return batch.event != nullptr && !batch.is_flushed;
    };
    const Batch* const oldest = meter_->backlog().oldest();
    if (arbiter_->is_limited()) return meter_->backlog().newest(is_held_back) != nullptr;
    return oldest != nullptr && !oldest->is_flushed && tracker_->has_event_in(every_stream) &&
           now - tracker_->flushed_at() > free_interval;
}

Nanoseconds Watcher::tick() const {
    return arbiter_->is_limited() ? longest_limited_nap : longest_free_nap;
}

Nanoseconds Watcher::next_nap(Nanoseconds now) const {
    if (meter_->is_idle()) return now - meter_->last_launch() > linger ? parked_nap : tick();
    const auto is_under_way = [](const Batch& batch) {
        return batch.event != nullptr && batch.is_flushed;
    };
    const bool is_needed =
        now >= tracker_->attended_until() && meter_->backlog().newest(is_under_way) != nullptr;
    return is_needed ? meter_->next_nap(now) : tick();
}

}  // namespace divvy::gate
