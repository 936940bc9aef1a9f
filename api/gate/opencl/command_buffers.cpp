// Passes command buffers through the pacer, each as one launch. Their functions are not the
// loader's, and an app gets them from its platform by name.
#include <CL/cl_ext.h>

#include <cstring>
#include <mutex>

#include "gate/list.h"
#include "gate/opencl/commands.h"

namespace divvy::gate {
namespace {

constexpr const char* create_buffer_name = "clCreateCommandBufferKHR";
constexpr const char* enqueue_buffer_name = "clEnqueueCommandBufferKHR";

void* extension_function(const char* name) {
    return next().clGetExtensionFunctionAddressForPlatform(layer().assignment.platform, name);
}

// A buffer that is given no queue runs on the one that it was made for. PoCL 3.1 gives a wrong
// answer when it is asked for that, so the gate keeps its own list.
struct CommandBuffers {
    struct Entry {
        cl_command_buffer_khr buffer;
        cl_command_queue queue;
    };

    Mutex mutex;
    List<Entry> entries;
};

CommandBuffers& command_buffers() {
    static constinit CommandBuffers only;
    return only;
}

cl_command_buffer_khr create_buffer(cl_uint queue_count, const cl_command_queue* queues,
                                    const cl_command_buffer_properties_khr* properties,
                                    cl_int* status) {
    const auto real =
        reinterpret_cast<clCreateCommandBufferKHR_fn>(extension_function(create_buffer_name));
    cl_command_buffer_khr buffer = real(queue_count, queues, properties, status);
    if (buffer == nullptr) return nullptr;
    const std::lock_guard lock{command_buffers().mutex};
    // The driver uses the handles of released buffers again.
    command_buffers().entries.remove_if([&](const auto& old) { return old.buffer == buffer; });
    command_buffers().entries.add({buffer, *queues});
    return buffer;
}

cl_command_queue queue_of_buffer(cl_command_buffer_khr buffer) {
    const std::lock_guard lock{command_buffers().mutex};
    for (const auto& [known, queue] : command_buffers().entries) {
        if (known == buffer) return queue;
    }
    return nullptr;
}

cl_int enqueue_buffer(cl_uint queue_count, cl_command_queue* queues, cl_command_buffer_khr buffer,
                      cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
    const auto real =
        reinterpret_cast<clEnqueueCommandBufferKHR_fn>(extension_function(enqueue_buffer_name));
    const auto enqueue = [&](cl_event* out) {
        return real(queue_count, queues, buffer, wait_count, wait_list, out);
    };
    cl_command_queue queue =
        queue_count > 0 && queues != nullptr ? *queues : queue_of_buffer(buffer);
    if (queue == nullptr) return enqueue(event);
    return submit({queue, wait_count, wait_list, event, kind_of(buffer, 1)}, enqueue);
}

void* find_extension_function(cl_platform_id platform, const char* name) {
    void* const found = next().clGetExtensionFunctionAddressForPlatform(platform, name);
    if (found == nullptr || layer().assignment.whole == nullptr ||
        found != extension_function(name))
        return found;
    if (std::strcmp(name, create_buffer_name) == 0) return reinterpret_cast<void*>(create_buffer);
    return std::strcmp(name, enqueue_buffer_name) == 0 ? reinterpret_cast<void*>(enqueue_buffer)
                                                       : found;
}

}  // namespace

void hook_command_buffers(cl_icd_dispatch& hooks) {
    hooks.clGetExtensionFunctionAddressForPlatform = find_extension_function;
}

}  // namespace divvy::gate
