#include "virtual_clock.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace divvy::gate::test {

void VirtualClock::ring(Bell& bell) const {
    ++bell.rings;
    for (Thread& thread : threads_) {
        if (thread.bell == &bell) thread.wakes_at = std::min(thread.wakes_at, now_ + wake_time);
    }
}

void VirtualClock::await(const Bell& bell, std::uint32_t heard, Nanoseconds longest) const {
    if (bell.rings != heard) return spend(microsecond);
    running_->bell = &bell;
    nap(longest);
    running_->bell = nullptr;
}

// Switching costs a system call, so a thread that is next anyway simply goes on.
void VirtualClock::spend(Nanoseconds duration) const {
    running_->wakes_at = now_ + std::max<Nanoseconds>(duration, 0);
    if (next_due() == running_ && running_->due() <= end_of_run_) {
        now_ = running_->due();
        return;
    }
    swapcontext(&running_->context, &scheduler_);
}

void VirtualClock::start(const void* owner, std::function<void()> body) {
    Thread& thread = threads_.emplace_back(Thread{.owner = owner,
                                                  .body = std::move(body),
                                                  .stack = std::vector<char>(256 << 10),
                                                  .wakes_at = now_});
    getcontext(&thread.context);
    thread.context.uc_stack = {.ss_sp = thread.stack.data(), .ss_size = thread.stack.size()};
    thread.context.uc_link = &scheduler_;
    const auto address = std::bit_cast<std::uint64_t>(&thread);
    makecontext(&thread.context, reinterpret_cast<void (*)()>(enter), 2,
                static_cast<unsigned>(address >> 32), static_cast<unsigned>(address));
}

void VirtualClock::run_for(Nanoseconds duration) {
    end_of_run_ = now_ + duration;
    for (running_ = next_due(); running_ != nullptr && running_->due() <= end_of_run_;
         running_ = next_due()) {
        now_ = running_->due();
        swapcontext(&scheduler_, &running_->context);
    }
    now_ = end_of_run_;
}

void VirtualClock::stop(const void* owner, Nanoseconds duration) {
    for (Thread& thread : threads_) {
        if (thread.owner == owner) thread.stopped_until = now_ + duration;
    }
}

// The arguments of a context's function are ints.
void VirtualClock::enter(unsigned high, unsigned low) {
    auto* const thread = std::bit_cast<Thread*>(std::uint64_t{high} << 32 | low);
    thread->body();
    thread->wakes_at = std::numeric_limits<Nanoseconds>::max();
}

VirtualClock::Thread* VirtualClock::next_due() const {
    const auto first = std::ranges::min_element(threads_, {}, &Thread::due);
    return first == threads_.end() ? nullptr : &*first;
}

}  // namespace divvy::gate::test
