#include "gate/opencl/user_events.h"

#include <algorithm>
#include <mutex>

#include "gate/opencl/app_call.h"
#include "gate/opencl/streams.h"
#include "gate/pacing/process_pacer.h"

namespace divvy::gate {
namespace {

struct UserEvents {
    Mutex mutex;
    Dependencies graph;
    std::atomic<bool> are_any_open = false;
    std::atomic<bool> has_failed_one = false;
};

UserEvents& user_events() {
    static constinit UserEvents only;
    return only;
}

// The gate holds no reference to a user event, so one that the app has released while it was open
// may have left its handle to another event.
bool is_user_event(cl_event event) {
    cl_command_type type = CL_COMMAND_USER;
    next().clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
    return type == CL_COMMAND_USER;
}

// In an ordered queue the last event stands for all. The caller releases the list.
List<Released> launches_among(std::span<const Dependencies::Freed> freed) {
    List<Released> launches;
    for (const Dependencies::Freed& node : freed) {
        if (node.event == nullptr) continue;
        auto* const queue = static_cast<cl_command_queue>(node.command.queue);
        Released launch{stream_of(queue, node.command.is_out_of_order), node.command.kind,
                        node.event};
        if (node.is_queue_gone) launch.stream.handle = nullptr;
        if (node.command.kind == 0 || launches.add(launch) == nullptr)
            next().clReleaseEvent(static_cast<cl_event>(node.event));
    }
    for (Released& launch : launches) {
        const auto is_same = [&](const Released& later) {
            return later.stream.id == launch.stream.id;
        };
        launch.ends_stream =
            launch.stream.is_out_of_order || std::none_of(&launch + 1, launches.end(), is_same);
    }
    return launches;
}

List<Released> complete(cl_event event) {
    List<Dependencies::Freed> freed;
    {
        const std::scoped_lock lock{user_events().mutex};
        freed = user_events().graph.complete(event);
        user_events().are_any_open = !user_events().graph.is_empty();
    }
    // Some drivers need another flush for commands that were blocked at the last one.
    for (const Dependencies::Freed& node : freed)
        note_unflushed_event(static_cast<cl_command_queue>(node.command.queue));
    const List<Released> launches = launches_among(freed.view());
    freed.release();
    return launches;
}

void release_unused(List<Released> launches) {
    for (const Released& launch : launches) {
        if (launch.event != nullptr) next().clReleaseEvent(static_cast<cl_event>(launch.event));
    }
    launches.release();
}

void revive(cl_command_queue queue) {
    List<Dependencies::Freed> freed;
    {
        const std::scoped_lock lock{user_events().mutex};
        freed = user_events().graph.revive(queue);
    }
    release_unused(launches_among(freed.view()));
    freed.release();
}

// An event cannot be asked about from its own callback.
void revive_if_it_goes_on(cl_command_queue queue) {
    cl_event last = nullptr;
    if (callbacks_now() != Callbacks::inside) {
        const std::scoped_lock lock{user_events().mutex};
        last = static_cast<cl_event>(user_events().graph.last_event_in(queue));
        if (last != nullptr) next().clRetainEvent(last);
    }
    if (last == nullptr) return;
    if (status_of(last) <= CL_COMPLETE) revive(queue);
    next().clReleaseEvent(last);
}

cl_event create_user_event(cl_context context, cl_int* status) {
    cl_event event = next().clCreateUserEvent(context, status);
    if (event == nullptr || opencl_pacer() == nullptr) return event;
    const std::scoped_lock lock{user_events().mutex};
    user_events().graph.open(event);
    user_events().are_any_open = true;
    return event;
}

// Completing the event launches the work behind it, so that is where the app is held.
cl_int set_user_event_status(cl_event event, cl_int value) {
    Pacer* const pacer = opencl_pacer();
    if (pacer == nullptr || value > CL_COMPLETE) return next().clSetUserEventStatus(event, value);
    const AppCall calling;
    Kind first = 0;
    {
        const std::scoped_lock lock{user_events().mutex};
        if (value == CL_COMPLETE) {
            first = user_events().graph.first_freed_by(event);
        } else if (user_events().graph.is_open(event)) {
            user_events().graph.fail(event);
            user_events().has_failed_one = true;
        }
    }

    cl_int status = CL_SUCCESS;
    List<Released> launches;
    const auto set = [&] {
        launches = complete(event);
        const InDriver inside;
        status = next().clSetUserEventStatus(event, value);
        return launches.view();
    };
    first == 0 ? void(set()) : pacer->run_released(first, callbacks_now(), set);
    release_unused(launches);
    close_pacer_at_exit();
    return status;
}

}  // namespace

Dependencies::Id note_if_blocked(const Command& command, const QueueFacts& queue) {
    if (!user_events().are_any_open) return 0;
    if (has_app_failed_an_event()) revive_if_it_goes_on(command.queue);
    const std::span awaited{command.wait_list,
                            command.wait_list == nullptr ? 0 : command.wait_count};
    const std::scoped_lock lock{user_events().mutex};
    Dependencies& graph = user_events().graph;
    List<const void*> events;
    for (cl_event event : awaited) {
        if (graph.is_open(event) && !is_user_event(event)) graph.abandon(event);
        events.add(event);
    }
    const Dependencies::Id id = graph.add({.queue = command.queue,
                                           .is_out_of_order = queue.is_out_of_order,
                                           .ordering = command.ordering,
                                           .kind = queue.is_assigned ? command.kind : 0},
                                          events.view());
    events.release();
    return id;
}

// No marker may come behind the command, so the work before it gets one now.
cl_int submit_blocked(Pacer& pacer, Dependencies::Id id, const Command& command,
                      const QueueFacts& queue, Enqueue enqueue) {
    if (command.kind != 0 && queue.is_assigned) prove_confinement(pacer, queue.device);
    pacer.seal({.stream = command.queue}, callbacks_now());
    const bool needs_event = !command.blocks && (command.kind != 0 || command.event != nullptr);
    cl_event own = nullptr;
    const cl_int status =
        needs_event ? enqueue_with_event(command, enqueue, own) : enqueue(command.event);

    bool is_still_blocked = false;
    {
        const std::scoped_lock lock{user_events().mutex};
        is_still_blocked = user_events().graph.set_event(id, own);
        if (status != CL_SUCCESS) user_events().graph.withdraw(id);
    }
    if (is_still_blocked || own == nullptr) return status;

    // Another thread has completed the user event meanwhile.
    Released launch{stream_of(command.queue, queue.is_out_of_order), command.kind, own, true};
    if (command.kind != 0 && queue.is_assigned && !has_app_failed_an_event())
        pacer.run_released(command.kind, callbacks_now(), [&] { return std::span{&launch, 1}; });
    if (launch.event != nullptr) next().clReleaseEvent(own);
    return status;
}

bool has_open_user_events() {
    return user_events().are_any_open;
}

bool has_blocked(cl_command_queue queue) {
    if (!user_events().are_any_open) return false;
    const std::scoped_lock lock{user_events().mutex};
    return user_events().graph.has_commands_in(queue);
}

void forget_blocked(cl_command_queue queue) {
    if (has_app_failed_an_event()) revive(queue);
    const std::scoped_lock lock{user_events().mutex};
    user_events().graph.forget(queue);
}

bool has_app_failed_an_event() {
    return user_events().has_failed_one;
}

void hook_user_events(cl_icd_dispatch& hooks) {
    hooks.clCreateUserEvent = create_user_event;
    hooks.clSetUserEventStatus = set_user_event_status;
}

}  // namespace divvy::gate
