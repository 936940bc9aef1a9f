// The entry points through which an ICD loader takes the layer in.
#include "gate/opencl/layer.h"

#include <CL/cl_layer.h>

#include <cstdlib>
#include <cstring>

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

bool install_hooks(const cl_icd_dispatch* functions) {
    Layer& self = instance();
    if (self.next != nullptr) return false;
    self.next = functions;
    for (const auto hook : {hook_devices, hook_queues, hook_launches, hook_copies, hook_waits})
        hook(self.hooks);
    return true;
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
    using namespace divvy::gate;
    // The last function that the layer calls.
    constexpr std::size_t needed =
        offsetof(cl_icd_dispatch, clCreateCommandQueueWithProperties) / sizeof(void*) + 1;
    if (target_dispatch == nullptr || num_entries_ret == nullptr || layer_dispatch_ret == nullptr ||
        num_entries < needed) {
        return CL_INVALID_VALUE;
    }
    // The loader fills the entries that stay null with the next layer's.
    if (!install_hooks(target_dispatch)) return CL_INVALID_OPERATION;
    *layer_dispatch_ret = &installed_hooks();
    *num_entries_ret = sizeof(cl_icd_dispatch) / sizeof(void*);
    return CL_SUCCESS;
}

// Recent Khronos loaders look for this one alone.
cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                                 cl_uint* num_entries_ret,
                                 const cl_icd_dispatch** layer_dispatch_ret,
                                 const cl_properties* /*properties*/) {
    return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
