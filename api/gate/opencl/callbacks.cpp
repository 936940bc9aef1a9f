// Tells the pacer when the app's event callbacks are due or running. Drivers run them on the
// threads that drive the work, so waiting for that work there, or meanwhile, may wait for ever.
#include <cstdlib>
#include <utility>

#include "gate/opencl/commands.h"
#include "gate/opencl/streams.h"
#include "gate/pacing/process_pacer.h"

namespace divvy::gate {
namespace {

struct AppCallback {
    void(CL_CALLBACK* function)(cl_event, cl_int, void*);
    void* data;
};

bool& is_in_callback() {
    static constinit thread_local bool inside = false;
    return inside;
}

std::atomic<int>& due_callbacks() {
    static constinit std::atomic<int> count = 0;
    return count;
}

void CL_CALLBACK run_app_callback(cl_event event, cl_int status, void* stored) {
    const AppCallback callback = *static_cast<AppCallback*>(stored);
    std::free(stored);
    const InDriver outside{false};
    Pacer* const pacer = opencl_pacer();
    if (pacer != nullptr) pacer->enter_callback();
    const bool was_inside = std::exchange(is_in_callback(), true);
    callback.function(event, status, callback.data);
    is_in_callback() = was_inside;
    if (pacer != nullptr) pacer->leave_callback();
    --due_callbacks();
}

cl_int set_event_callback(cl_event event, cl_int when, decltype(AppCallback::function) function,
                          void* data) {
    if (function == nullptr) return next().clSetEventCallback(event, when, function, data);
    auto* const stored = static_cast<AppCallback*>(std::malloc(sizeof(AppCallback)));
    if (stored == nullptr) return CL_OUT_OF_HOST_MEMORY;
    *stored = {function, data};
    ++due_callbacks();
    const cl_int status = next().clSetEventCallback(event, when, run_app_callback, stored);
    if (status == CL_SUCCESS) return status;
    --due_callbacks();
    std::free(stored);
    return status;
}

}  // namespace

Callbacks callbacks_now() {
    if (due_callbacks() == 0) return Callbacks::none;
    return is_in_callback() ? Callbacks::inside : Callbacks::pending;
}

void hook_callbacks(cl_icd_dispatch& hooks) {
    hooks.clSetEventCallback = set_event_callback;
}

}  // namespace divvy::gate
