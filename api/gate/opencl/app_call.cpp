#include "gate/opencl/app_call.h"

#include <algorithm>
#include <mutex>

#include "gate/list.h"
#include "gate/opencl/streams.h"
#include "gate/pacing/process_pacer.h"

namespace divvy::gate {
namespace {

// A call's use of a queue. Queues are told apart exactly: a wait for one may last until a launch
// in another has gone, and that may be held until the gate can flush its queue.
struct Use {
    const void* call = nullptr;
    cl_command_queue queue = nullptr;  // null for all
    bool is_gates = false;
    pthread_t thread = pthread_self();

    bool meets(const Use& other) const {
        return queue == nullptr || other.queue == nullptr || queue == other.queue;
    }
    // A callback may make one call inside another.
    bool is_on_this_thread() const { return pthread_equal(thread, pthread_self()) != 0; }
};

struct Uses {
    Mutex mutex;
    List<Use> all;
};

Uses& uses() {
    static constinit Uses only;
    return only;
}

bool are_calls_counted() {
    return quirks().is_thread_unsafe && !is_gates_thread();
}

// The app's use is listed first, so that the gate begins no other call while this one waits.
void begin_apps_use(const Use& use) {
    const auto is_in_the_way = [&](const Use& other) {
        return other.is_gates && other.meets(use) && !other.is_on_this_thread();
    };
    const std::scoped_lock lock{uses().mutex};
    uses().all.add(use);
    while (std::ranges::any_of(uses().all, is_in_the_way)) {
        uses().mutex.unlock();
        nap(shortest_nap);
        uses().mutex.lock();
    }
}

void end_uses(const void* call) {
    const std::scoped_lock lock{uses().mutex};
    uses().all.remove_if([&](const Use& use) { return use.call == call; });
}

}  // namespace

AppCall::AppCall(cl_command_queue queue) {
    if (are_calls_counted()) begin_apps_use({this, queue});
}

// A user event is in no queue.
AppCall::AppCall(std::span<const cl_event> events) {
    if (!are_calls_counted()) return;
    for (cl_event event : events) {
        cl_command_queue queue = nullptr;
        next().clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue,
                              nullptr);
        if (queue != nullptr) begin_apps_use({this, queue});
    }
}

AppCall::AppCall() {
    if (are_calls_counted()) begin_apps_use({this});
}

AppCall::~AppCall() {
    if (are_calls_counted()) end_uses(this);
}

// A stream whose queue the app has released has no handle, and nothing is done with it.
GateCall::GateCall(cl_command_queue queue) {
    if (!quirks().is_thread_unsafe || queue == nullptr) return;
    const Use use{this, queue, true};
    const auto is_in_the_way = [&](const Use& other) {
        return other.meets(use) && (other.is_gates || !other.is_on_this_thread());
    };
    const std::scoped_lock lock{uses().mutex};
    is_allowed_ = std::ranges::none_of(uses().all, is_in_the_way) && uses().all.add(use) != nullptr;
}

GateCall::~GateCall() {
    if (quirks().is_thread_unsafe) end_uses(this);
}

}  // namespace divvy::gate
