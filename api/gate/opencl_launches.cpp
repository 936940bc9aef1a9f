// Passes each kernel launch through the pacer, and reports which mechanisms have held.
#include <cstdlib>

#include "gate/opencl_layer.h"

namespace divvy::gate {
namespace {

// Set while a driver's thread runs one of the app's callbacks. Waiting there for a completion
// would wait for that same thread.
bool& in_app_callback() {
    static constinit thread_local bool inside = false;
    return inside;
}

cl_device_id device_of(cl_command_queue queue) {
    cl_device_id device = nullptr;
    layer().next->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device,
                                        nullptr);
    return device;
}

// A mechanism counts as proved once a kernel has completed under it. `confined` is non-null if
// the driver named a part of the device as the kernel's queue's.
void on_completion(cl_event /*event*/, cl_int status, void* confined) {
    Pacer& pacer = layer().pacer;
    if (status == CL_COMPLETE) {
        pacer.seat().proved_time_gate = true;
        if (confined != nullptr) pacer.seat().proved_sub_device = true;
    }
    pacer.end_launch();
}

template <class Enqueue>
cl_int launch(cl_command_queue queue, cl_event* app_event, Enqueue enqueue) {
    Layer& self = layer();
    cl_device_id device = self.is_paced ? device_of(queue) : nullptr;
    if (!is_assigned(device)) return enqueue(app_event);

    // Work in flight may depend on a user event that this very thread has yet to set.
    self.pacer.begin_launch(self.open_user_events <= 0 && !in_app_callback());
    cl_event event = nullptr;
    const cl_int status = enqueue(&event);
    const bool confined =
        self.assignment.slice != self.assignment.whole && device != self.assignment.whole;
    if (status != CL_SUCCESS ||
        self.next->clSetEventCallback(event, CL_COMPLETE, on_completion,
                                      confined ? device : nullptr) != CL_SUCCESS) {
        self.pacer.end_launch();
    }
    if (status != CL_SUCCESS) return status;
    // A driver may hold work back until a flush, and the pacer may be about to wait for it.
    self.next->clFlush(queue);
    if (app_event != nullptr) {
        *app_event = event;
    } else {
        self.next->clReleaseEvent(event);
    }
    return status;
}

cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t* offset, const size_t* global, const size_t* local,
                     cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
    return launch(queue, event, [&](cl_event* out) {
        return layer().next->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                    local, wait_count, wait_list, out);
    });
}

cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                    const cl_event* wait_list, cl_event* event) {
    return launch(queue, event, [&](cl_event* out) {
        return layer().next->clEnqueueTask(queue, kernel, wait_count, wait_list, out);
    });
}

cl_event create_user_event(cl_context context, cl_int* status) {
    cl_event event = layer().next->clCreateUserEvent(context, status);
    if (event != nullptr) ++layer().open_user_events;
    return event;
}

cl_int set_user_event_status(cl_event event, cl_int value) {
    const cl_int status = layer().next->clSetUserEventStatus(event, value);
    if (status == CL_SUCCESS) --layer().open_user_events;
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
    const cl_int status = layer().next->clSetEventCallback(event, when, run_app_callback, stored);
    if (status != CL_SUCCESS) std::free(stored);
    return status;
}

}  // namespace

void hook_launches(cl_icd_dispatch& hooks) {
    hooks.clEnqueueNDRangeKernel = enqueue_range;
    hooks.clEnqueueTask = enqueue_task;
    hooks.clCreateUserEvent = create_user_event;
    hooks.clSetUserEventStatus = set_user_event_status;
    hooks.clSetEventCallback = set_event_callback;
}

}  // namespace divvy::gate
