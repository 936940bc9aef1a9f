#include "virtual_driver.h"

#include <algorithm>

namespace divvy::gate::test {
namespace {

constexpr Nanoseconds launch_price = 2 * microsecond;
constexpr Nanoseconds event_price = microsecond;
constexpr Nanoseconds flush_price = 5 * microsecond;

}  // namespace

Nanoseconds covered(const std::vector<Span>& spans, Nanoseconds from, Nanoseconds until) {
    Nanoseconds total = 0;
    for (const Span& span : spans)
        total += std::max<Nanoseconds>(std::min(span.end, until) - std::max(span.start, from), 0);
    return total;
}

Span Device::run(const void* user, Nanoseconds length, Nanoseconds now) {
    if (user != last_user) longest_collision = std::max(longest_collision, free_at - now);
    last_user = user;
    const Nanoseconds start = std::max(free_at, now + latency);
    free_at = start + length;
    return {start, free_at};
}

Stream VirtualDriver::stream(int index) const {
    Queue* const queue = &queues_[index];
    return {.api = this, .id = queue, .handle = queue};
}

void* VirtualDriver::launch(const Stream& stream, Nanoseconds length, bool wants_event) const {
    Queue& queue = *static_cast<Queue*>(stream.handle);
    clock_.spend(launch_price + (wants_event ? event_price : 0));
    Event* const event = wants_event ? &events_.emplace_back() : nullptr;
    counts_.launches += length > 0 ? 1 : 0;
    counts_.events += wants_event ? 1 : 0;
    counts_.live_events += wants_event ? 1 : 0;

    queue.held.push_back({length, event});
    queue.held_length += length;
    const Nanoseconds running = std::max<Nanoseconds>(queue.ends_at - clock_.now(), 0);
    deepest_backlog_ = std::max(deepest_backlog_, running + queue.held_length);
    if (starts_ == Starts::at_once || starts_ == Starts::inside_the_launch) start_held(queue);
    if (starts_ == Starts::inside_the_launch) clock_.spend_until(queue.ends_at);
    return event;
}

void VirtualDriver::finish(const Stream& stream) const {
    Queue& queue = *static_cast<Queue*>(stream.handle);
    start_held(queue);
    clock_.spend_until(std::max(queue.ends_at, clock_.now()) + microsecond);
}

bool VirtualDriver::flush(const Stream& stream) const {
    Queue& queue = *static_cast<Queue*>(stream.handle);
    ++counts_.flushes;
    clock_.spend(flush_price);
    start_held(queue);
    if (starts_ == Starts::inside_the_flush) clock_.spend_until(queue.ends_at);
    return true;
}

WorkState VirtualDriver::poll(const Stream& /*stream*/, void* event) const {
    clock_.spend(microsecond);
    const Nanoseconds ends_at = static_cast<Event*>(event)->ends_at;
    if (answers_late_) clock_.spend_until(ends_at);
    return ends_at != 0 && ends_at <= clock_.now() ? WorkState::done : WorkState::pending;
}

void VirtualDriver::release(const Stream& /*stream*/, void* /*event*/) const {
    --counts_.live_events;
}

void VirtualDriver::start_held(Queue& queue) const {
    for (const auto& [length, event] : queue.held) {
        if (length > 0)
            queue.ends_at = kernels_.emplace_back(device_.run(this, length, clock_.now())).end;
        if (event != nullptr)
            event->ends_at = std::max(queue.ends_at, clock_.now() + Device::latency);
    }
    queue.held.clear();
    queue.held_length = 0;
}

}  // namespace divvy::gate::test
