#include "gate/opencl/app_call.h"

#include <array>
#include <utility>

#include "gate/hash.h"
#include "gate/opencl/streams.h"
#include "gate/pacing/process_pacer.h"

namespace divvy::gate {
namespace {

// Queues that share a place only keep the gate out more often than they need to.
constexpr int place_count = 64;

// Each side sets its own counter before it reads the other's, so at least one sees the other.
struct Callers {
    std::atomic<int> of_app = 0;
    std::atomic<bool> of_gate = false;
};

Callers& callers(int place) {
    static constinit std::array<Callers, place_count> all;
    return all[place];
}

// The places that this thread holds for the gate. A callback that the driver runs from inside such
// a call must not wait for them.
std::uint64_t& held_places() {
    static constinit thread_local std::uint64_t places = 0;
    return places;
}

// A callback may make a call inside another.
const AppCall*& innermost_call() {
    static constinit thread_local const AppCall* call = nullptr;
    return call;
}

int place_of(cl_command_queue queue) {
    return static_cast<int>(hash_index(queue, place_count));
}

bool has_place(std::uint64_t places, int place) {
    return (places >> place & 1) != 0;
}

bool are_calls_counted() {
    return quirks().is_thread_unsafe && !is_gates_thread();
}

}  // namespace

AppCall::AppCall(cl_command_queue queue) {
    if (!are_calls_counted()) return;
    places_ = std::uint64_t{1} << place_of(queue);
    enter();
}

AppCall::AppCall(std::span<const cl_event> events) {
    if (!are_calls_counted()) return;
    for (cl_event event : events) {
        cl_command_queue queue = nullptr;
        next().clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue,
                              nullptr);
        places_ |= std::uint64_t{1} << place_of(queue);
    }
    enter();
}

AppCall::AppCall() {
    if (!are_calls_counted()) return;
    places_ = ~std::uint64_t{0};
    enter();
}

void AppCall::enter() {
    outer_ = std::exchange(innermost_call(), this);
    for (int place = 0; place < place_count; ++place) {
        if (!has_place(places_, place)) continue;
        ++callers(place).of_app;
        while (callers(place).of_gate && !has_place(held_places(), place)) nap(shortest_nap);
    }
}

AppCall::~AppCall() {
    if (places_ == 0) return;
    innermost_call() = outer_;
    for (int place = 0; place < place_count; ++place) {
        if (has_place(places_, place)) --callers(place).of_app;
    }
}

// This thread's own calls are those that a callback runs inside.
GateCall::GateCall(cl_command_queue queue) {
    if (!quirks().is_thread_unsafe) return;
    const int place = place_of(queue);
    int own_calls = 0;
    for (const AppCall* call = innermost_call(); call != nullptr; call = call->outer_) {
        own_calls += has_place(call->places_, place) ? 1 : 0;
    }
    is_allowed_ = !callers(place).of_gate.exchange(true);
    if (!is_allowed_) return;
    held_place_ = place;
    held_places() |= std::uint64_t{1} << place;
    is_allowed_ = callers(place).of_app == own_calls;
}

GateCall::~GateCall() {
    if (held_place_ < 0) return;
    held_places() &= ~(std::uint64_t{1} << held_place_);
    callers(held_place_).of_gate = false;
}

}  // namespace divvy::gate
