#include "gate/pacing/backlog.h"

#include <utility>

namespace divvy::gate {

Batch* Backlog::newest_in(const Stream& stream) const {
    return newest([&](const Batch& batch) { return batch.stream.id == stream.id; });
}

Batch* Backlog::open_in(const Stream& stream) const {
    Batch* const batch = newest_in(stream);
    return batch != nullptr && batch->is_open ? batch : nullptr;
}

bool Backlog::is_behind_watched(const Batch& batch) const {
    return newest([&](const Batch& other) {
               return other.serial < batch.serial && other.stream.id == batch.stream.id &&
                      other.is_watched() && !other.is_over();
           }) != nullptr;
}

// The mix takes most of a batch's bytes, so it is cleared rather than assigned.
Batch* Backlog::open(const Stream& stream, Nanoseconds now) {
    if (is_full()) return nullptr;
    Batch& batch = free_ != nullptr ? *std::exchange(free_, free_->earlier) : pool_[ever_used_++];
    batch.stream = stream;
    batch.serial = ++last_serial_;
    batch.opened_at = batch.due = now;
    batch.typical = batch.longest = batch.count = batch.waiters = 0;
    batch.last_app_event = nullptr;
    batch.state = WorkState::pending;
    batch.is_open = batch.is_timed = true;
    batch.is_flush_owed = false;
    batch.is_isolated = is_empty();
    batch.mix.clear();

    batch.earlier = newest_;
    batch.later = nullptr;
    (newest_ != nullptr ? newest_->later : oldest_) = &batch;
    ++size_;
    return newest_ = &batch;
}

void Backlog::add(Batch& batch, Kind kind, const Forecast& forecast) {
    batch.mix.add(kind, forecast);
    ++batch.count;
    batch.is_flushed = false;
    batch.typical += forecast.typical;
    batch.longest += forecast.longest;
    typical_ += forecast.typical;
    longest_ += forecast.longest;
}

void Backlog::end(Batch& batch, WorkState state) {
    if (batch.is_over()) return;
    batch.state = state;
    if (batch.stream.is_out_of_order) return;
    for (Batch* before = batch.earlier; before != nullptr; before = before->earlier) {
        if (before->stream.id == batch.stream.id && !before->is_over()) before->state = state;
    }
}

void Backlog::forget_launches() {
    for (Batch* batch = oldest_; batch != nullptr; batch = batch->later) {
        batch->mix.clear();
        batch->typical = batch->longest = 0;
    }
    typical_ = longest_ = 0;
}

void Backlog::forecast_again(const Durations& durations) {
    typical_ = longest_ = 0;
    for (Batch* batch = oldest_; batch != nullptr; batch = batch->later) {
        const Forecast forecast = durations.forecast(batch->mix);
        typical_ += batch->typical = forecast.typical;
        longest_ += batch->longest = forecast.longest;
    }
}

void Backlog::remove_ended() {
    for (Batch* next = oldest_; next != nullptr;) {
        Batch& batch = *std::exchange(next, next->later);
        if (!batch.is_over()) continue;
        (batch.earlier != nullptr ? batch.earlier->later : oldest_) = batch.later;
        (batch.later != nullptr ? batch.later->earlier : newest_) = batch.earlier;
        batch.later = nullptr;
        batch.earlier = std::exchange(removed_, &batch);
        typical_ -= batch.typical;
        longest_ -= batch.longest;
        --size_;
    }
}

bool Backlog::free_one(Stream& stream, void*& event) {
    Batch** link = &removed_;
    while (*link != nullptr && (*link)->users > 0) link = &(*link)->earlier;
    if (*link == nullptr) return false;
    Batch& batch = *std::exchange(*link, (*link)->earlier);
    batch.earlier = std::exchange(free_, &batch);
    stream = batch.stream;
    event = std::exchange(batch.event, nullptr);
    return true;
}

}  // namespace divvy::gate
