#include "gate/pacing/work_meter.h"

#include <algorithm>
#include <utility>

namespace divvy::gate {

// A batch that nobody watches may not have started. An overdue one is assumed to have a quarter of
// its time still to go.
Nanoseconds WorkMeter::work_ahead(Nanoseconds now) const {
    const Batch* const oldest = backlog_.oldest();
    if (oldest == nullptr || !oldest->is_watched()) return backlog_.longest();
    const Nanoseconds running_for = now - period_.front_since();
    return backlog_.longest() - oldest->longest +
           (running_for < oldest->longest ? oldest->longest - running_for : running_for / 4);
}

Nanoseconds WorkMeter::patience() const {
    return std::max(5 * second, 4 * backlog_.longest());
}

Nanoseconds WorkMeter::next_nap(Nanoseconds now) const {
    Nanoseconds left = period_.expected_end() - now;
    if (is_watched()) {
        backlog_.for_each(
            [&](const Batch& batch) { left -= batch.is_watched() ? 0 : batch.typical; });
    }
    return schedule_.nap(left, now - period_.front_since(),
                         arbiter_->is_limited() ? longest_limited_nap : longest_free_nap);
}

void WorkMeter::begin_call(Nanoseconds now, bool was_held) {
    const bool was_idle = is_idle();
    ++calls_;
    if (was_idle) {
        arbiter_->worker().seen_at = oldest_since_ = now;
        arbiter_->worker().counted_from = arbiter_->worker().counted_until = now;
        period_.begin(now, arbiter_->occupy(now));
        overlaps_since_ = arbiter_->follows_another() ? now : 0;
        publish_age();
    } else if (paused_at_ != 0) {
        resume(now);
    } else if (was_held || arbiter_->is_limited()) {
        arbiter_->occupy(now);
    }
    period_.confirm(now);
    publish();
}

Batch* WorkMeter::add(const Stream& stream, Kind kind, const Forecast& forecast,
                      Nanoseconds entered, Nanoseconds now) {
    Batch* batch = backlog_.open_in(stream);
    if (batch == nullptr) {
        batch = backlog_.open(stream, entered);
        if (batch == nullptr) return nullptr;
        batch->is_free = !arbiter_->is_limited();
    }
    if (forecast.is_new) {
        durations_.note_launch(kind);
        schedule_.distrust();
    }
    batch->is_unsettled = !forecast.is_settled && batch->count == 0;
    backlog_.add(*batch, kind, forecast);
    period_.note_launch(entered, now, forecast.typical);
    batch->due = period_.expected_end();
    return batch;
}

void WorkMeter::end_call(Nanoseconds now) {
    last_launch_ = now;
    if (backlog_.is_empty()) charge(now, now);
    --calls_;
    is_idle() ? vacate(now) : publish();
}

void WorkMeter::append(Batch& batch, Kind kind, const Forecast& forecast, Nanoseconds now) {
    backlog_.add(batch, kind, forecast);
    period_.note_launch(now, now, forecast.typical);
    batch.due = period_.expected_end();
    last_launch_ = now;
}

void WorkMeter::reopen(const Stream& stream, Nanoseconds now) {
    begin_call(now, false);
    if (Batch* const batch = backlog_.open(stream, now)) {
        batch->is_free = !arbiter_->is_limited();
        batch->is_timed = batch->is_unsettled = false;
        batch->is_flushed = batch->is_flush_owed = true;
    }
    end_call(now);
}

void WorkMeter::presume(Nanoseconds now) {
    if (backlog_.is_empty() || !is_quiet(now) || is_watched() || paused_at_ != 0) return;
    charge(now, now);
    if (period_.should_be_over(now)) backlog_.forget_launches();
    period_.presume(now);
    distrust_times();
    publish();
}

bool WorkMeter::presume_end(Nanoseconds now) {
    if (backlog_.is_empty() || !period_.should_be_over(now) || is_watched()) return false;
    presume(now);
    return true;
}

void WorkMeter::distrust_times() {
    backlog_.for_each([](Batch& batch) { batch.is_timed = false; });
}

void WorkMeter::note_alive(Nanoseconds now) {
    Worker& worker = arbiter_->worker();
    if (!is_awake(worker, now) && !is_idle() && paused_at_ == 0) {
        const Nanoseconds stopped_at = worker.seen_at + (queries_ > 0 ? patience() : 0);
        period_.confirm(now);
        worker.seen_at = now;
        publish();
        if (queries_ > 0) arbiter_->charge(std::min(stopped_at, now), now, makes_debt());
        if (stopped_at < now) period_.skip(stopped_at, now);
        if (queries_ == 0) distrust_times();
        publish();
    }
    worker.seen_at = now;
}

void WorkMeter::begin_query(Nanoseconds now) {
    note_alive(now);
    ++queries_;
    const Batch* const oldest = backlog_.oldest();
    if (oldest != nullptr && !oldest->is_free) arbiter_->worker().seen_at = now + oldest->longest;
}

void WorkMeter::end_query(Nanoseconds now) {
    note_alive(now);
    --queries_;
}

void WorkMeter::charge(Nanoseconds until, Nanoseconds now) {
    note_alive(now);
    if (is_idle() || paused_at_ != 0) return;
    publish();
    if (period_.outlasts_prepaid(until) && is_watched()) {
        arbiter_->charge(period_.expected_end(), now, makes_debt());
        period_.use_prepaid();
        publish();
    }
    arbiter_->charge(until, now, makes_debt());
    publish_age();
}

// Batches that were seen to end together share the time as they were expected to.
void WorkMeter::retire(Nanoseconds end, Nanoseconds now) {
    Nanoseconds expected = 0;
    int ended = 0;
    backlog_.for_each([&](const Batch& batch) {
        expected += batch.is_over() ? batch.typical : 0;
        ended += batch.is_over() ? 1 : 0;
    });
    if (ended == 0) return;
    if (paused_at_ != 0) end = end_during_pause(end);
    if (gave_up_at_ != 0 && now - gave_up_at_ < 20 * millisecond) {
        work_waits_for_app_ = true;
        distrust_times();
    }
    if (may_end_in_reset(now - period_.front_since())) reset_suspected_until_ = now + second;

    // Timing work from a forecast of another process's end would let errors build up between them.
    const Nanoseconds overlaps_since = std::exchange(overlaps_since_, 0);
    const Nanoseconds start = overlaps_since == 0
                                  ? period_.front_since()
                                  : std::max(overlaps_since, arbiter_->vacated_at());
    const Nanoseconds taken = std::max<Nanoseconds>(end - start, 0);
    if (std::exchange(was_paused_, false) && taken < expected) distrust_times();
    const bool is_all = ended == backlog_.size();
    backlog_.for_each([&](const Batch& batch) {
        if (!batch.is_over()) return;
        const bool is_isolated = batch.is_isolated && ended == 1;
        note_outcome(batch,
                     {.duration = scaled(taken, batch.typical, expected),
                      .is_isolated = is_isolated,
                      .is_judged = is_isolated && is_all && arbiter_->page().times_batches},
                     now);
    });

    if (backlog_.oldest()->is_over()) oldest_since_ = now;
    backlog_.remove_ended();
    backlog_.forecast_again(durations_);
    period_.note_progress(end, backlog_.typical());
    schedule_.note_end(is_all && taken < expected * 4 / 5);
    if (is_idle()) return vacate(end);
    publish();
    publish_age();
}

bool WorkMeter::pause(Nanoseconds now) {
    if (is_idle() || paused_at_ != 0) return false;
    charge(now, now);
    paused_at_ = now;
    arbiter_->report().oldest_since = 0;
    arbiter_->vacate(now);
    return true;
}

bool WorkMeter::may_end_in_pause(Nanoseconds now) const {
    const Nanoseconds allowed = std::min(2 * (period_.expected_end() - paused_at_), second);
    return paused_at_ != 0 && !backlog_.is_empty() && now - paused_at_ < allowed;
}

void WorkMeter::resume(Nanoseconds now) {
    if (paused_at_ == 0) return;
    was_paused_ = true;
    period_.skip(paused_at_, now);
    paused_at_ = 0;
    oldest_since_ = now;
    publish();
    publish_age();
    arbiter_->occupy(now);
}

void WorkMeter::note_failure(Nanoseconds now) {
    const bool is_stalled = !backlog_.is_empty() && may_end_in_reset(now - period_.front_since());
    if (is_stalled || now < reset_suspected_until_) arbiter_->seat().lost_device = true;
}

bool WorkMeter::is_watched() const {
    return calls_ > 0 ||
           backlog_.newest([](const Batch& batch) { return batch.is_watched(); }) != nullptr;
}

bool WorkMeter::makes_debt() const {
    return backlog_.is_empty() ? arbiter_->is_limited() : !backlog_.oldest()->is_free;
}

// This is on the path of every launch, and readers need no order between the two.
void WorkMeter::publish() {
    Worker& worker = arbiter_->worker();
    worker.counted_from.store(period_.counted_from(), std::memory_order_relaxed);
    worker.counted_until.store(period_.counted_until(is_watched(), patience()),
                               std::memory_order_relaxed);
}

// Any launch of the oldest batch may be the one that runs, so all but one are allowed for.
void WorkMeter::publish_age() {
    if (paused_at_ != 0) return;
    const Batch* const oldest = backlog_.oldest();
    const Nanoseconds allowed =
        oldest == nullptr ? 0 : scaled(oldest->longest, oldest->count - 1, oldest->count);
    arbiter_->report().oldest_since.store(oldest_since_ + allowed, std::memory_order_relaxed);
}

// Work that was never seen in flight during the pause had ended before it.
Nanoseconds WorkMeter::end_during_pause(Nanoseconds seen_end) {
    const Nanoseconds end =
        period_.confirmed_at() >= paused_at_ ? std::max(seen_end, paused_at_) : paused_at_;
    if (end > paused_at_) arbiter_->pay_for(end - paused_at_, end, makes_debt());
    return paused_at_ = end;
}

void WorkMeter::note_outcome(const Batch& batch, const Durations::Timing& timing, Nanoseconds now) {
    Seat& seat = arbiter_->seat();
    const bool is_reset = batch.state == WorkState::failed && now < reset_suspected_until_;
    if (batch.state == WorkState::lost || is_reset) seat.lost_device = true;
    if (batch.state != WorkState::done) return;
    if (!seat.proved_time_gate) seat.proved_time_gate = true;
    if (!batch.is_timed) return;

    const Durations::Finding finding = durations_.learn(batch.mix, timing);
    if (finding.longest_kernel > seat.longest_kernel) seat.longest_kernel = finding.longest_kernel;
    if (finding.judged == 0) return;
    arbiter_->own_page().judged_total += finding.judged;
    arbiter_->own_page().fastest_total += finding.fastest;
}

void WorkMeter::vacate(Nanoseconds now) {
    paused_at_ = 0;
    arbiter_->report().oldest_since.store(0, std::memory_order_relaxed);
    arbiter_->vacate(now);
}

}  // namespace divvy::gate
