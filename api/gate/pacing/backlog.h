// The batches that a process has in flight, oldest first, whatever API they went through.
#pragma once

#include <array>

#include "gate/pacing/durations.h"

namespace divvy::gate {

// Launches that follow each other in one stream, and whose end is seen as one.
struct Batch {
    Stream stream;
    std::uint64_t serial = 0;
    Nanoseconds opened_at = 0;
    Nanoseconds due = 0;  // when it should end
    int count = 0;
    Nanoseconds typical = 0;
    Nanoseconds longest = 0;

    void* event = nullptr;
    const void* last_app_event = nullptr;  // a wait for this is a wait for the whole batch
    WorkState state = WorkState::pending;
    int waiters = 0;  // threads of the app whose wait will end with it
    int users = 0;    // threads that are asking the driver about it

    bool is_open = false;  // it takes more launches
    bool is_flushed = false;
    bool is_flush_owed = false;  // it only counts as flushed, until another thread makes up for it
    bool is_free = false;        // it was opened under no limit
    bool is_timed = false;       // its start is known
    bool is_unsettled = false;   // it is one launch of a kind that is yet to be timed alone
    bool is_isolated = false;    // it was opened on an idle device

    Batch* earlier = nullptr;
    Batch* later = nullptr;
    Mix mix;

    bool is_over() const { return state != WorkState::pending; }
    // Whether its end will be seen.
    bool is_watched() const { return event != nullptr || waiters > 0 || users > 0; }
};

class Backlog {
public:
    static constexpr int capacity = 256;

    Batch* oldest() const { return oldest_; }
    int size() const { return size_; }
    bool is_empty() const { return size_ == 0; }
    std::uint64_t last_serial() const { return last_serial_; }
    bool is_full() const { return free_ == nullptr && ever_used_ == capacity; }

    Nanoseconds typical() const { return typical_; }
    Nanoseconds longest() const { return longest_; }

    // The newest batch for which that holds, or null.
    template <class Predicate>
    Batch* newest(Predicate holds) const {
        Batch* batch = newest_;
        while (batch != nullptr && !holds(*batch)) batch = batch->earlier;
        return batch;
    }
    // This one also looks at batches that have been taken out but not yet freed.
    template <class Predicate>
    bool is_any(Predicate holds) const {
        const Batch* batch = removed_;
        while (batch != nullptr && !holds(*batch)) batch = batch->earlier;
        return batch != nullptr || newest(holds) != nullptr;
    }
    template <class Action>
    void for_each(Action act) const {
        for (Batch* batch = oldest_; batch != nullptr; batch = batch->later) act(*batch);
    }
    Batch* newest_in(const Stream& stream) const;
    Batch* open_in(const Stream& stream) const;
    // Whether a batch before it in its stream has an end that is yet to be seen.
    bool is_behind_watched(const Batch& batch) const;

    // Gives null if the backlog is full.
    Batch* open(const Stream& stream, Nanoseconds now);
    void add(Batch& batch, Kind kind, const Forecast& forecast);
    // The end of a batch is also that of the ones before it in an ordered stream.
    void end(Batch& batch, WorkState state);
    // Keeps the batches, but expects no more work of the launches that they have so far.
    void forget_launches();
    void forecast_again(const Durations& durations);

    // Takes the batches that are over out of the order.
    void remove_ended();
    // Frees one of those that no thread uses. If it had an event, that is given for release.
    bool free_one(Stream& stream, void*& event);

private:
    std::array<Batch, capacity> pool_{};
    int ever_used_ = 0;
    int size_ = 0;
    std::uint64_t last_serial_ = 0;
    Nanoseconds typical_ = 0;
    Nanoseconds longest_ = 0;
    Batch* oldest_ = nullptr;
    Batch* newest_ = nullptr;
    Batch* removed_ = nullptr;  // these two lists are linked by `earlier`
    Batch* free_ = nullptr;
};

}  // namespace divvy::gate
