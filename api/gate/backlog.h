// The launches that a process has in flight, oldest first, whatever API they went through.
#pragma once

#include <array>
#include <span>

#include "gate/durations.h"

namespace divvy::gate {

enum class LaunchState {
    pending,
    blocked,  // it waits for something that the app has yet to do
    done,
    failed,
    lost,  // with the device
};

struct Launch {
    Kind kind = 0;
    const void* queue = nullptr;
    void* context = nullptr;
    void* event = nullptr;
    // Asks the driver, and releases the event if the launch is over.
    LaunchState (*poll)(const Launch&) = nullptr;
    // False where the work in flight might need this very thread in order to end.
    bool may_wait_for_work = true;

    Nanoseconds expected = 0;
    LaunchState state = LaunchState::pending;

    bool is_over() const { return state >= LaunchState::done; }
};

class Backlog {
public:
    static constexpr std::size_t capacity = 1024;

    std::span<Launch> launches() { return {launches_.data(), count_}; }
    std::size_t size() const { return count_; }
    bool is_empty() const { return count_ == 0; }
    bool is_blocked() const { return count_ > 0 && launches_[0].state == LaunchState::blocked; }
    // `owner` is a queue or a context.
    bool has_work_in(const void* owner) const;

    void add(const Launch& launch);
    void remove_finished();

    Nanoseconds expected_total() const { return expected_total_; }
    Nanoseconds expected_of_oldest() const { return count_ == 0 ? 0 : launches_[0].expected; }

private:
    std::array<Launch, capacity> launches_{};
    std::size_t count_ = 0;
    Nanoseconds expected_total_ = 0;
};

// Brings the states up to date. Nothing behind an unfinished launch in its queue is asked about.
void poll_launches(std::span<Launch> launches);

}  // namespace divvy::gate
