#include "gate/opencl/queue_table.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "gate/list.h"
#include "gate/opencl/app_call.h"

namespace divvy::gate {
namespace {

struct KnownQueue {
    cl_command_queue handle = nullptr;
    QueueFacts facts;
    cl_event kept_event = nullptr;
    int retains = 0;
    int flushing = 0;  // threads in a flush of the gate's
    bool has_unflushed_event = false;
    bool was_flushed = false;
};

struct QueueTable {
    Mutex mutex;
    List<KnownQueue> queues;
    std::atomic<std::uint64_t> forgotten = 0;  // how many queues ever were

    KnownQueue* find(cl_command_queue handle) const {
        KnownQueue* const found = std::ranges::find(queues, handle, &KnownQueue::handle);
        return found == queues.end() ? nullptr : found;
    }
};

QueueTable& queue_table() {
    static constinit QueueTable only;
    return only;
}

// Says whether the queue is known.
bool change_queue(cl_command_queue handle, FunctionRef<void(KnownQueue&)> change) {
    const std::scoped_lock lock{queue_table().mutex};
    KnownQueue* const queue = queue_table().find(handle);
    if (queue != nullptr) change(*queue);
    return queue != nullptr;
}

QueueFacts look_up_queue(cl_command_queue queue) {
    QueueFacts facts;
    if (change_queue(queue, [&](KnownQueue& known) { facts = known.facts; })) return facts;
    if (queue == nullptr ||
        next().clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &facts.device,
                                     nullptr) != CL_SUCCESS)
        return {};
    cl_command_queue_properties flags = 0;
    next().clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, nullptr);
    facts.is_assigned = is_assigned(facts.device);
    facts.is_out_of_order = (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;

    const std::scoped_lock lock{queue_table().mutex};
    if (queue_table().find(queue) == nullptr) queue_table().queues.add({queue, facts});
    return facts;
}

}  // namespace

// A thread mostly launches in the queue that it last used, which then takes no lock.
QueueFacts facts_of(cl_command_queue queue) {
    struct Last {
        cl_command_queue queue = nullptr;
        std::uint64_t forgotten = 0;
        QueueFacts facts;
    };
    static constinit thread_local Last remembered;
    Last& last = remembered;
    const std::uint64_t forgotten = queue_table().forgotten;
    if (last.queue != queue || last.forgotten != forgotten || last.facts.device == nullptr)
        last = {queue, forgotten, look_up_queue(queue)};
    return last.facts;
}

void note_retain(cl_command_queue queue) {
    facts_of(queue);
    change_queue(queue, [](KnownQueue& known) { ++known.retains; });
}

bool note_release(cl_command_queue queue) {
    bool may_be_last = false;
    change_queue(queue, [&](KnownQueue& known) { may_be_last = --known.retains < 0; });
    return may_be_last;
}

void forget_queue(cl_command_queue queue) {
    keep_event(queue, nullptr);
    const std::scoped_lock lock{queue_table().mutex};
    queue_table().queues.remove_if([&](const KnownQueue& known) { return known.handle == queue; });
    ++queue_table().forgotten;
}

void note_unflushed_event(cl_command_queue queue) {
    change_queue(queue, [](KnownQueue& known) { known.has_unflushed_event = true; });
}

void flush_queues_with_events() {
    for (std::size_t index = 0;; ++index) {
        KnownQueue queue;
        {
            const std::scoped_lock lock{queue_table().mutex};
            if (index >= queue_table().queues.size()) return;
            queue = queue_table().queues.view()[index];
        }
        if (queue.has_unflushed_event) flush_queue(queue.handle);
    }
}

bool flush_queue(cl_command_queue queue) {
    const GateCall call{queue};
    if (!call) return false;
    change_queue(queue, [](KnownQueue& known) {
        known.has_unflushed_event = false;
        ++known.flushing;
    });
    with_queue(queue, [&] { next().clFlush(queue); });
    change_queue(queue, [](KnownQueue& known) {
        known.flushing = std::max(known.flushing - 1, 0);
        known.was_flushed = true;
    });
    return true;
}

void with_queue(cl_command_queue queue, FunctionRef<void()> use) {
    if (!change_queue(queue, [&](KnownQueue&) { next().clRetainCommandQueue(queue); })) return;
    use();
    next().clReleaseCommandQueue(queue);
}

// For a queue that is forgotten, the new event is the one that is released.
void keep_event(cl_command_queue queue, cl_event event) {
    if (event != nullptr) next().clRetainEvent(event);
    change_queue(queue, [&](KnownQueue& known) { std::swap(known.kept_event, event); });
    if (event != nullptr) next().clReleaseEvent(event);
}

cl_event kept_event_of(cl_command_queue queue) {
    cl_event event = nullptr;
    change_queue(queue, [&](KnownQueue& known) {
        event = known.kept_event;
        if (event != nullptr) next().clRetainEvent(event);
    });
    return event;
}

bool take_was_flushed(cl_command_queue queue) {
    bool was_flushed = false;
    change_queue(queue, [&](KnownQueue& known) {
        was_flushed = std::exchange(known.was_flushed, false) || known.flushing > 0;
    });
    return was_flushed;
}

}  // namespace divvy::gate
