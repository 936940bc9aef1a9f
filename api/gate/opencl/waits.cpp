// Lets the pacer see the app's waits, and sleep through those in which some drivers burn a core.
#include <algorithm>
#include <span>

#include "gate/opencl/app_call.h"
#include "gate/opencl/streams.h"
#include "gate/opencl/user_events.h"

namespace divvy::gate {
namespace {

// Sleeping means polling, which may block on an event whose callback is running. It also needs a
// flush, which a driver that is not thread-safe may not be free for.
bool may_sleep() {
    return callbacks_now() == Callbacks::none && !quirks().computes_in_waits &&
           !quirks().is_thread_unsafe;
}

cl_int finish(cl_command_queue queue) {
    Pacer* const pacer = opencl_pacer();
    if (pacer == nullptr || queue == nullptr) return next().clFinish(queue);
    return wait_for_queue(*pacer, queue, [&] {
        const AppCall calling{queue};
        return after_blocking(queue, next().clFinish(queue));
    });
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
    Pacer* const pacer = opencl_pacer();
    const std::span awaited{events, events == nullptr ? 0 : count};
    if (pacer == nullptr || awaited.empty() || std::ranges::count(awaited, nullptr) > 0)
        return next().clWaitForEvents(count, events);

    std::size_t ended = 0;
    const auto have_ended = [&] {
        while (ended < awaited.size() && status_of(awaited[ended]) <= CL_COMPLETE) ++ended;
        return ended == awaited.size();
    };
    const FunctionRef<bool()> is_over = have_ended;
    const auto is_lost = [](cl_event event) {
        return state_of(status_of(event)) == WorkState::lost;
    };
    cl_int status = CL_SUCCESS;
    pacer->wait({.event = awaited.back(), .is_over = &is_over, .may_sleep = may_sleep()}, [&] {
        const AppCall calling{awaited};
        status = next().clWaitForEvents(count, events);
        const bool has_lost = status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST &&
                              std::ranges::any_of(awaited, is_lost);
        if (has_lost) pacer->seat().lost_device = true;
        return has_lost ? WorkState::lost : state_of(status);
    });
    return status;
}

cl_int retain_queue(cl_command_queue queue) {
    const cl_int status = next().clRetainCommandQueue(queue);
    if (status == CL_SUCCESS && layer().assignment.whole != nullptr) note_retain(queue);
    return status;
}

cl_int release_queue(cl_command_queue queue) {
    if (!note_release(queue)) return next().clReleaseCommandQueue(queue);
    const AppCall calling{queue};
    if (Pacer* const pacer = opencl_pacer())
        pacer->forget(stream_of(queue, false), callbacks_now());
    forget_blocked(queue);
    forget_queue(queue);
    return next().clReleaseCommandQueue(queue);
}

}  // namespace

cl_int after_blocking(cl_command_queue queue, cl_int status) {
    if (status != CL_SUCCESS || !quirks().waits_skip_flushed_work || !take_was_flushed(queue))
        return status;
    cl_event marker = nullptr;
    if (next().clEnqueueMarker(queue, &marker) != CL_SUCCESS) return status;
    next().clWaitForEvents(1, &marker);
    next().clReleaseEvent(marker);
    return status;
}

cl_int wait_for_queue(Pacer& pacer, cl_command_queue queue, FunctionRef<cl_int()> call) {
    cl_int status = CL_SUCCESS;
    pacer.wait({.scope = {.stream = queue}, .may_sleep = may_sleep()},
               [&] { return state_of(status = call()); });
    return status;
}

void sleep_through_queue(Pacer& pacer, cl_command_queue queue) {
    pacer.wait({.scope = {.stream = queue}, .may_sleep = may_sleep()},
               [] { return WorkState::pending; });
}

void hook_waits(cl_icd_dispatch& hooks) {
    hooks.clFinish = finish;
    hooks.clWaitForEvents = wait_for_events;
    hooks.clRetainCommandQueue = retain_queue;
    hooks.clReleaseCommandQueue = release_queue;
}

}  // namespace divvy::gate
