// Threads that take turns on one real thread, under a clock that moves only when they all sleep.
#pragma once

#include <ucontext.h>

#include <algorithm>
#include <functional>
#include <list>
#include <vector>

#include "gate/pacing/clock.h"

namespace divvy::gate::test {

class VirtualClock final : public Clock {
public:
    // As on Linux, where a timer has 50 µs of slack and a sleeper takes some time to wake.
    static constexpr Nanoseconds nap_lateness = 55 * microsecond;
    static constexpr Nanoseconds wake_time = 20 * microsecond;

    Nanoseconds now() const override { return now_; }
    void nap(Nanoseconds duration) const override { spend(duration + nap_lateness); }
    void ring(Bell& bell) const override;
    void await(const Bell& bell, std::uint32_t heard, Nanoseconds longest) const override;

    // The calling thread is busy for exactly that long.
    void spend(Nanoseconds duration) const;
    void spend_until(Nanoseconds time) const { spend(time - now_); }

    // A thread that has not returned when the clock is destroyed is dropped without unwinding.
    void start(const void* owner, std::function<void()> body);
    void run_for(Nanoseconds duration);
    // None of the owner's threads runs for that long.
    void stop(const void* owner, Nanoseconds duration);

private:
    struct Thread {
        const void* owner = nullptr;
        std::function<void()> body;
        std::vector<char> stack;
        ucontext_t context{};
        Nanoseconds wakes_at = 0;
        Nanoseconds stopped_until = 0;
        const Bell* bell = nullptr;

        Nanoseconds due() const { return std::max(wakes_at, stopped_until); }
    };

    static void enter(unsigned high, unsigned low);
    Thread* next_due() const;

    mutable Nanoseconds now_ = 1000 * second;
    mutable std::list<Thread> threads_;
    mutable ucontext_t scheduler_{};
    Thread* running_ = nullptr;
    Nanoseconds end_of_run_ = 0;
};

}  // namespace divvy::gate::test
