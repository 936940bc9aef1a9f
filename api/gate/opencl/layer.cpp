// The entry points through which an ICD loader takes the layer in.
#include "gate/opencl/layer.h"

#include <CL/cl_layer.h>

#include <cstdlib>
#include <cstring>
#include <mutex>

#include "gate/interposing.h"

namespace divvy::gate {
namespace {

Layer& instance() {
    static constinit Layer only;
    return only;
}

// Not done when the layer is loaded, as the loader is then still setting itself up.
void join() {
    Layer& self = instance();
    self.assignment = find_assignment(*self.next);
    if (self.assignment.whole != nullptr) Pacer::report_in();
}

bool& has_listed_platforms() {
    static constinit thread_local bool on_this_thread = false;
    return on_this_thread;
}

cl_int list_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
    has_listed_platforms() = true;
    return instance().next->clGetPlatformIDs(room, platforms, count);
}

// `loader` is any address in the loader's code.
cl_int join_loader(const void* loader, cl_uint entries, const cl_icd_dispatch* target,
                   cl_uint* own_entries, const cl_icd_dispatch** own) {
    // The last function that the layer calls unless the app does.
    constexpr std::size_t needed =
        offsetof(cl_icd_dispatch, clCreateCommandQueueWithProperties) / sizeof(void*) + 1;
    if (target == nullptr || own_entries == nullptr || own == nullptr || entries < needed)
        return CL_INVALID_VALUE;
    // OPENCL_LAYERS may name the gate twice.
    if (target->clGetPlatformIDs == list_platforms) return CL_INVALID_OPERATION;
    // The hooks, the slice and the work in flight all outlast an app's closing of its loader.
    keep_loaded(loader);
    install_hooks(target);
    // The loader fills the entries that stay null with the next layer's.
    *own = &installed_hooks();
    *own_entries = sizeof(cl_icd_dispatch) / sizeof(void*);
    return CL_SUCCESS;
}

}  // namespace

Layer& layer() {
    static constinit pthread_once_t joined = PTHREAD_ONCE_INIT;
    pthread_once(&joined, join);
    return instance();
}

cl_int answer(const void* value, std::size_t size, std::size_t room, void* out,
              std::size_t* size_out) {
    if (out != nullptr && room < size) return CL_INVALID_VALUE;
    if (out != nullptr) std::memcpy(out, value, size);
    if (size_out != nullptr) *size_out = size;
    return CL_SUCCESS;
}

void install_hooks(const cl_icd_dispatch* functions) {
    static constinit Mutex installing;
    const std::lock_guard lock{installing};
    Layer& self = instance();
    if (self.next != nullptr) return;
    self.next = functions;
    self.hooks.clGetPlatformIDs = list_platforms;
    for (const auto hook :
         {hook_devices, hook_programs, hook_queues, hook_launches, hook_copies, hook_other_commands,
          hook_command_buffers, hook_user_events, hook_callbacks, hook_waits})
        hook(self.hooks);
}

// A loader takes its layers in at the first call, if not before.
bool leads_to_hooks(const cl_icd_dispatch& loader) {
    cl_uint count = 0;
    has_listed_platforms() = false;
    loader.clGetPlatformIDs(0, nullptr, &count);
    return has_listed_platforms();
}

const cl_icd_dispatch& installed_hooks() {
    return instance().hooks;
}

}  // namespace divvy::gate

// The names are fixed by the layer interface.
// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                      size_t* param_value_size_ret) {
    using divvy::gate::answer;
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    const char* const name = "Divvy gate";
    switch (param_name) {
        case CL_LAYER_API_VERSION:
            return answer(&version, sizeof version, param_value_size, param_value,
                          param_value_size_ret);
        case CL_LAYER_NAME:
            return answer(name, std::strlen(name) + 1, param_value_size, param_value,
                          param_value_size_ret);
        default: return CL_INVALID_VALUE;
    }
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                   cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch_ret) {
    return divvy::gate::join_loader(__builtin_return_address(0), num_entries, target_dispatch,
                                    num_entries_ret, layer_dispatch_ret);
}

// Recent Khronos loaders look for this one alone.
cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                                 cl_uint* num_entries_ret,
                                 const cl_icd_dispatch** layer_dispatch_ret,
                                 const cl_properties* /*properties*/) {
    return divvy::gate::join_loader(__builtin_return_address(0), num_entries, target_dispatch,
                                    num_entries_ret, layer_dispatch_ret);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
