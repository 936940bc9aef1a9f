// Makes queues on the task's slice, and with a low priority where the driver takes the hint.
#include <CL/cl_ext.h>

#include <array>
#include <cstring>

#include "gate/opencl/queue_table.h"
#include "gate/opencl/redirection.h"

namespace divvy::gate {
namespace {

// Only Intel's driver is known to act on the hint.
bool takes_low_priority(cl_device_id device) {
    constexpr cl_uint intel = 0x8086;
    if (!is_assigned(device) || next().clCreateCommandQueueWithProperties == nullptr) return false;
    cl_uint vendor = 0;
    std::array<char, 1 << 14> extensions{};
    next().clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, nullptr);
    next().clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, extensions.size() - 1, extensions.data(),
                           nullptr);
    return vendor == intel && std::strstr(extensions.data(), "cl_khr_priority_hints") != nullptr;
}

// Returns null if the driver makes no such queue.
cl_command_queue low_priority_queue(cl_context context, cl_device_id device,
                                    const cl_queue_properties* asked, cl_int* status) {
    if (!takes_low_priority(device)) return nullptr;
    std::array<cl_queue_properties, 33> all{CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_LOW_KHR};
    for (std::size_t filled = 2; asked != nullptr && asked[0] != 0; asked += 2) {
        if (asked[0] == CL_QUEUE_PRIORITY_KHR) continue;
        if (filled + 2 >= all.size()) return nullptr;
        all[filled++] = asked[0];
        all[filled++] = asked[1];
    }
    return next().clCreateCommandQueueWithProperties(context, device, all.data(), status);
}

// A new queue may reuse the handle of one that the driver freed without a call from the app.
cl_command_queue as_new(cl_command_queue queue) {
    if (queue != nullptr) forget_queue(queue);
    return queue;
}

cl_command_queue create_queue(cl_context context, cl_device_id device,
                              cl_command_queue_properties flags, cl_int* status) {
    device = redirected(device, context);
    const std::array<cl_queue_properties, 3> properties{CL_QUEUE_PROPERTIES, flags};
    cl_command_queue queue = low_priority_queue(context, device, properties.data(), status);
    return as_new(queue != nullptr ? queue
                                   : next().clCreateCommandQueue(context, device, flags, status));
}

cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                              const cl_queue_properties* properties,
                                              cl_int* status) {
    device = redirected(device, context);
    cl_command_queue queue = low_priority_queue(context, device, properties, status);
    return as_new(queue != nullptr ? queue
                                   : next().clCreateCommandQueueWithProperties(context, device,
                                                                               properties, status));
}

}  // namespace

void hook_queues(cl_icd_dispatch& hooks) {
    hooks.clCreateCommandQueue = create_queue;
    hooks.clCreateCommandQueueWithProperties = create_queue_with_properties;
}

}  // namespace divvy::gate
