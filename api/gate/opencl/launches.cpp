// Passes each kernel launch through the pacer.
#include <cstdlib>

#include "gate/opencl/commands.h"

namespace divvy::gate {
namespace {

// Set while a driver's thread runs one of the app's callbacks. Waiting there for work to end might
// wait for that same thread.
bool& in_app_callback() {
    static constinit thread_local bool inside = false;
    return inside;
}

std::atomic<int>& open_user_events() {
    static constinit std::atomic<int> count = 0;
    return count;
}

cl_device_id device_of(cl_command_queue queue) {
    cl_device_id device = nullptr;
    next().clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
    return device;
}

// After a reset, drivers answer with one of these.
bool is_loss(cl_int status) {
    constexpr cl_int nvidia_unknown_error = -9999;
    return status == CL_DEVICE_NOT_AVAILABLE || status == CL_OUT_OF_RESOURCES ||
           status == nvidia_unknown_error;
}

LaunchState poll_event(const Launch& launch) {
    auto* const event = static_cast<cl_event>(launch.event);
    cl_int status = CL_COMPLETE;
    const cl_int error = next().clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                               sizeof status, &status, nullptr);
    if (error != CL_SUCCESS) status = error;
    if (status == CL_QUEUED && open_user_events() > 0) return LaunchState::blocked;
    if (status > CL_COMPLETE) return LaunchState::pending;
    next().clReleaseEvent(event);
    if (status == CL_COMPLETE) return LaunchState::done;
    return is_loss(status) ? LaunchState::lost : LaunchState::failed;
}

cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t* offset, const size_t* global, const size_t* local,
                     cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
    std::size_t items = 1;
    for (cl_uint i = 0; global != nullptr && i < dimensions && i < 3; ++i) items *= global[i];
    return launch(queue, kind_of(kernel, items), event, [&](cl_event* out) {
        return next().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                             wait_count, wait_list, out);
    });
}

cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                    const cl_event* wait_list, cl_event* event) {
    return launch(queue, kind_of(kernel, 1), event, [&](cl_event* out) {
        return next().clEnqueueTask(queue, kernel, wait_count, wait_list, out);
    });
}

cl_event create_user_event(cl_context context, cl_int* status) {
    cl_event event = next().clCreateUserEvent(context, status);
    if (event != nullptr) ++open_user_events();
    return event;
}

cl_int set_user_event_status(cl_event event, cl_int value) {
    const cl_int status = next().clSetUserEventStatus(event, value);
    if (status == CL_SUCCESS) --open_user_events();
    return status;
}

struct AppCallback {
    void (*function)(cl_event, cl_int, void*);
    void* data;
};

void run_app_callback(cl_event event, cl_int status, void* stored) {
    const AppCallback callback = *static_cast<AppCallback*>(stored);
    std::free(stored);
    const bool was_inside = in_app_callback();
    in_app_callback() = true;
    callback.function(event, status, callback.data);
    in_app_callback() = was_inside;
}

cl_int set_event_callback(cl_event event, cl_int when, void (*function)(cl_event, cl_int, void*),
                          void* data) {
    if (function == nullptr) return CL_INVALID_VALUE;
    auto* const stored = static_cast<AppCallback*>(std::malloc(sizeof(AppCallback)));
    if (stored == nullptr) return CL_OUT_OF_HOST_MEMORY;
    *stored = {function, data};
    const cl_int status = next().clSetEventCallback(event, when, run_app_callback, stored);
    if (status != CL_SUCCESS) std::free(stored);
    return status;
}

}  // namespace

Pacer* pacer_for(cl_command_queue queue) {
    return layer().assignment.whole != nullptr && is_assigned(device_of(queue))
               ? Pacer::of_this_process()
               : nullptr;
}

cl_int launch(cl_command_queue queue, Kind kind, cl_event* app_event,
              FunctionRef<cl_int(cl_event*)> enqueue) {
    Pacer* const pacer = pacer_for(queue);
    if (pacer == nullptr) return enqueue(app_event);
    prove_confinement(*pacer, device_of(queue));

    cl_int status = CL_SUCCESS;
    const Launch work{
        .kind = kind, .queue = queue, .poll = poll_event, .may_wait_for_work = !in_app_callback()};
    pacer->run(work, [&](bool is_followed) -> void* {
        cl_event event = nullptr;
        status = enqueue(is_followed ? &event : app_event);
        if (status != CL_SUCCESS || !is_followed) return nullptr;
        // A driver may hold work back until a flush, and the pacer may be about to wait for it.
        next().clFlush(queue);
        if (app_event != nullptr) next().clRetainEvent(*app_event = event);
        return event;
    });
    return status;
}

void hook_launches(cl_icd_dispatch& hooks) {
    hooks.clEnqueueNDRangeKernel = enqueue_range;
    hooks.clEnqueueTask = enqueue_task;
    hooks.clCreateUserEvent = create_user_event;
    hooks.clSetUserEventStatus = set_user_event_status;
    hooks.clSetEventCallback = set_event_callback;
}

}  // namespace divvy::gate
