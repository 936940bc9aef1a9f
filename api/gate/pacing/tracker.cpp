#include "gate/pacing/tracker.h"

#include <algorithm>
#include <span>
#include <utility>

namespace divvy::gate {
namespace {

// Some drivers answer a question about an event only when its work has ended.
constexpr Nanoseconds slow_answer = 200 * microsecond;
// A wait that lasts this much longer than its work is hung, or its thread is suspended.
constexpr Nanoseconds overdue_after = second;

}  // namespace

void Tracker::attach(const Clock& clock, Mutex& mutex, Arbiter& arbiter, WorkMeter& meter) {
    clock_ = &clock;
    mutex_ = &mutex;
    arbiter_ = &arbiter;
    meter_ = &meter;
    backlog_ = &meter.backlog();
}

// In an ordered stream the newest batch's event serves for those before it.
void Tracker::mark(const Scope& scope, bool even_awaited) {
    std::uint64_t below = backlog_->last_serial() + 1;
    const auto needs_event = [&](const Batch& batch) {
        return batch.serial < below && batch.event == nullptr && batch.users == 0 &&
               !batch.is_over() && (even_awaited || batch.waiters == 0) &&
               scope.holds(batch.stream) &&
               (batch.stream.is_out_of_order || backlog_->newest_in(batch.stream) == &batch);
    };
    while (Batch* const batch = backlog_->newest(needs_event)) {
        below = batch->serial;
        mark(*batch);
    }
}

// Work in a stream that this thread may not touch is taken to end when it should, but not before
// the work ahead of it, nor while a wait may yet show it to hang.
void Tracker::mark(Batch& batch) {
    meter_->presume(clock_->now());
    const Stream stream = batch.stream;
    const auto late = [&] {
        return clock_->now() - std::min(batch.due, meter_->period().expected_end());
    };
    const bool is_overdue = batch.waiters + loose_waits_ > 0 && late() > overdue_after;
    const Tail tail{batch.last_app_event, is_overdue};
    Marker marker;
    batch.is_open = false;
    ++batch.users;
    in_driver([&] { marker = stream.api->mark(stream, tail); });
    --batch.users;
    batch.event = marker.event;

    const Nanoseconds now = clock_->now();
    if (marker.event != nullptr) {
        batch.is_flushed = false;
        meter_->confirm(now);
    } else if (marker.state != WorkState::pending) {
        backlog_->end(batch, marker.state);
    } else if (marker.is_running || backlog_->is_behind_watched(batch)) {
        batch.due = std::max(batch.due, now + batch.typical);
    } else if (batch.waiters == 0 && late() >= 0 && (loose_waits_ == 0 || is_overdue)) {
        batch.is_timed = false;
        forget_unseen({.stream = stream.id});
        *std::ranges::find(unseen_.begin(), unseen_.end() - 1, nullptr, &Stream::id) = stream;
        backlog_->end(batch, WorkState::done);
    }
    conclude(now, now);
}

void Tracker::await_marks(const Scope& scope) {
    const auto is_being_marked = [&](const Batch& batch) {
        return batch.users > 0 && batch.event == nullptr && scope.holds(batch.stream);
    };
    while (backlog_->is_any(is_being_marked)) unlocked([&] { clock_->nap(shortest_nap); });
}

void Tracker::flush(const Scope& scope, bool and_others) {
    std::uint64_t below = backlog_->last_serial() + 1;
    const auto needs_flush = [&](const Batch& batch) {
        return batch.serial < below && scope.holds(batch.stream) &&
               (!batch.is_flushed || (batch.is_flush_owed && !batch.stream.api->defers_flushes()));
    };
    while (const Batch* const newest = backlog_->newest(needs_flush)) {
        below = newest->serial;
        const Stream stream = newest->stream;
        const bool is_deferred = stream.api->defers_flushes();
        backlog_->for_each([&](Batch& batch) {
            if (batch.stream.id != stream.id) return;
            batch.is_flush_owed = is_deferred && (batch.is_flush_owed || !batch.is_flushed);
            batch.is_flushed = true;
        });
        flushed_at_ = clock_->now();
        if (is_deferred) continue;
        bool is_flushed = true;
        in_driver([&] { is_flushed = stream.api->flush(stream); });
        if (is_flushed) continue;
        backlog_->for_each([&](Batch& batch) { batch.is_flushed &= batch.stream.id != stream.id; });
    }
    if (!and_others || backlog_->is_empty()) return;
    const StreamApi* const api = backlog_->oldest()->stream.api;
    in_driver([&] { api->flush_others(); });
}

bool Tracker::has_event_in(const Scope& scope) const {
    return backlog_->newest([&](const Batch& batch) {
        return batch.event != nullptr && scope.holds(batch.stream);
    }) != nullptr;
}

void Tracker::discard(const Stream& stream, void* event) {
    if (event != nullptr) in_driver([&] { stream.api->release(stream, event); });
}

void Tracker::poll(Nanoseconds slept) {
    const Nanoseconds asked_at = clock_->now();
    const Nanoseconds unseen_for = asked_at - meter_->period().confirmed_at();
    ask_about_events(every_stream);
    const Nanoseconds now = polled_at_ = clock_->now();
    const bool has_progress =
        backlog_->newest([](const Batch& batch) { return batch.is_over(); }) != nullptr;
    // A longer delay than a timer's slack means that the CPU was taken, perhaps by the work itself.
    constexpr Nanoseconds timer_slack = 60 * microsecond;
    const Nanoseconds window =
        std::clamp<Nanoseconds>(unseen_for, 0, slept == 0 ? 0 : slept + timer_slack);
    const bool has_ended_unseen = has_progress && now - asked_at <= slow_answer;
    conclude(has_ended_unseen ? now - window / 2 : now, now);
}

void Tracker::nap_and_poll(Nanoseconds longest) {
    const Nanoseconds now = clock_->now();
    const Nanoseconds interval = std::min(meter_->next_nap(now), longest);
    attended_until_ = now + interval + longest_limited_nap;

    Batch* const oldest = backlog_->oldest();
    if (oldest == nullptr || oldest->event == nullptr || !oldest->stream.api->computes_in_waits()) {
        unlocked([&] { clock_->nap(interval); });
        return poll(interval);
    }
    // Several threads may wait here, and a poll leaves alone a batch that any of them uses.
    WorkState state = WorkState::pending;
    ++oldest->users;
    in_driver([&] { state = oldest->stream.api->wait(oldest->event); });
    --oldest->users;
    backlog_->end(*oldest, state);
    poll(0);
}

void Tracker::reopen_unseen(const Scope& scope) {
    for (Stream& unseen : unseen_) {
        if (unseen.id == nullptr || !scope.holds(unseen)) continue;
        const Stream stream = std::exchange(unseen, {});
        if (backlog_->newest_in(stream) == nullptr) meter_->reopen(stream, clock_->now());
    }
}

void Tracker::forget_unseen(const Scope& scope) {
    std::ranges::replace_if(
        unseen_, [&](const Stream& stream) { return scope.holds(stream); }, Stream{});
}

std::uint64_t Tracker::begin_wait(const Scope& scope) {
    if (scope.is_empty()) ++loose_waits_;
    backlog_->for_each([&](Batch& batch) {
        if (!scope.holds(batch.stream)) return;
        batch.is_open = false;
        ++batch.waiters;
    });
    return backlog_->last_serial();
}

// An event may tell of an error that the wait does not.
void Tracker::end_wait(const Scope& scope, std::uint64_t ticket, WorkState outcome) {
    if (scope.is_empty()) --loose_waits_;
    const Nanoseconds end = clock_->now();
    const bool has_events = outcome != WorkState::pending && has_event_in(scope);
    if (has_events) ask_about_events(scope);
    const Nanoseconds now = has_events ? clock_->now() : end;
    if (outcome == WorkState::failed) meter_->note_failure(now);
    if (outcome == WorkState::done) meter_->confirm(end);
    meter_->charge(end, now);

    const bool has_ended = outcome == WorkState::done || outcome == WorkState::lost;
    backlog_->for_each([&](Batch& batch) {
        if (batch.serial > ticket || !scope.holds(batch.stream)) return;
        --batch.waiters;
        if (has_ended && !batch.is_over()) batch.state = outcome;
    });
    attended_until_ = 0;
    meter_->retire(end, now);
    release_ended();
}

void Tracker::end(Batch& batch) {
    backlog_->end(batch, WorkState::done);
    const Nanoseconds now = clock_->now();
    conclude(now, now);
}

void Tracker::unlocked(FunctionRef<void()> action) {
    mutex_->unlock();
    action();
    mutex_->lock();
}

// Nothing behind an unfinished batch in an ordered stream is asked about. A batch that another
// thread has taken out meanwhile has no successor, which ends the round. So does a slow answer: on
// a driver that gives each only when the batch has ended, no end would otherwise be acted on.
void Tracker::ask_about_events(const Scope& scope) {
    std::array<const void*, 32> busy_streams{};
    std::size_t busy_count = 0;
    const Nanoseconds began = clock_->now();
    for (Batch* batch = backlog_->oldest(); batch != nullptr; batch = batch->later) {
        const Stream stream = batch->stream;
        if (batch->event == nullptr || batch->is_over() || !scope.holds(stream) ||
            std::ranges::count(std::span{busy_streams}.first(busy_count), stream.id) > 0)
            continue;
        WorkState state = WorkState::pending;
        if (batch->users == 0) {
            ++batch->users;
            in_driver([&] { state = stream.api->poll(stream, batch->event); });
            --batch->users;
            if (state == WorkState::pending) meter_->confirm(clock_->now());
        }
        if (state != WorkState::pending) {
            backlog_->end(*batch, state);
            if (clock_->now() - began > slow_answer) return;
        } else if (!stream.is_out_of_order && busy_count < busy_streams.size()) {
            busy_streams[busy_count++] = stream.id;
        }
    }
}

void Tracker::conclude(Nanoseconds end, Nanoseconds now) {
    meter_->charge(end, now);
    meter_->retire(end, now);
    release_ended();
}

void Tracker::release_ended() {
    Stream stream;
    void* event = nullptr;
    while (backlog_->free_one(stream, event)) discard(stream, event);
}

void Tracker::in_driver(FunctionRef<void()> call) {
    meter_->begin_query(clock_->now());
    ++driver_calls_;
    if (!is_closed_) unlocked(call);
    --driver_calls_;
    meter_->end_query(clock_->now());
}

}  // namespace divvy::gate
