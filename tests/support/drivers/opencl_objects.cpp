// The OpenCL test driver's contexts, queues, programs, kernels and buffers.
#include "opencl_objects.h"

#include "simulated_gpu.h"

namespace test_opencl {
namespace {

cl_context create_context(const cl_context_properties*, cl_uint count, const cl_device_id* devices,
                          void (*)(const char*, const void*, size_t, void*), void*,
                          cl_int* status) {
    const bool works = !simulated::is_broken() && !simulated::reaches_mps();
    return give(works ? new _cl_context{{}, {devices, devices + count}} : nullptr, status);
}

cl_int context_info(cl_context context, cl_uint name, size_t room, void* out, size_t* size) {
    const Reply reply{room, out, size};
    const std::vector<cl_device_id>& devices = context->devices;
    switch (name) {
        case CL_CONTEXT_DEVICES: return reply.bytes(devices.data(), devices.size() * sizeof(void*));
        case CL_CONTEXT_NUM_DEVICES: return reply.value(static_cast<cl_uint>(devices.size()));
        default: return CL_INVALID_VALUE;
    }
}

cl_command_queue create_queue(cl_context context, cl_device_id device,
                              cl_command_queue_properties properties, cl_int* status) {
    const bool belongs = std::ranges::count(context->devices, device) > 0;
    return give(belongs ? new _cl_command_queue{{}, context, device, properties} : nullptr, status,
                CL_INVALID_DEVICE);
}

cl_command_queue create_queue_from_list(cl_context context, cl_device_id device,
                                        const cl_queue_properties* each, cl_int* status) {
    cl_command_queue_properties properties = 0;
    for (; each != nullptr && each[0] != 0; each += 2) {
        if (each[0] == CL_QUEUE_PROPERTIES) properties = each[1];
        if (each[0] == CL_QUEUE_PRIORITY_KHR && each[1] == CL_QUEUE_PRIORITY_LOW_KHR)
            simulated::note("low priority");
    }
    return create_queue(context, device, properties, status);
}

// A real driver would read freed memory.
cl_int queue_info(cl_command_queue queue, cl_uint name, size_t room, void* out, size_t* size) {
    const Reply reply{room, out, size};
    if (queue->references <= 0) std::abort();
    switch (name) {
        case CL_QUEUE_CONTEXT: return reply.handle(queue->context);
        case CL_QUEUE_DEVICE: return reply.handle(queue->device);
        case CL_QUEUE_PROPERTIES: return reply.value(queue->properties);
        case CL_QUEUE_REFERENCE_COUNT: return reply.value(queue->references.load());
        default: return CL_INVALID_VALUE;
    }
}

cl_int buffer_info(cl_mem buffer, cl_uint name, size_t room, void* out, size_t* size) {
    const Reply reply{room, out, size};
    switch (name) {
        case CL_MEM_SIZE: return reply.value(buffer->bytes.size());
        case CL_MEM_ASSOCIATED_MEMOBJECT: return reply.handle(nullptr);
        case CL_MEM_OFFSET: return reply.value(size_t{0});
        case CL_MEM_TYPE: return reply.value(cl_mem_object_type{CL_MEM_OBJECT_BUFFER});
        default: return CL_INVALID_VALUE;
    }
}

template <class Handle, cl_uint Query>
cl_int context_of(Handle object, cl_uint name, size_t room, void* out, size_t* size) {
    return name == Query ? Reply{room, out, size}.handle(object->context) : CL_INVALID_VALUE;
}

// Every kernel takes a buffer and a number of iterations.
cl_int set_argument(cl_kernel kernel, cl_uint index, size_t, const void* value) {
    if (index == 0) kernel->buffer = *static_cast<const cl_mem*>(value);
    if (index == 1) kernel->iterations = *static_cast<const int*>(value);
    return CL_SUCCESS;
}

}  // namespace

void add_objects(cl_icd_dispatch& cl) {
    cl.clCreateContext = create_context;
    cl.clGetContextInfo = context_info;
    cl.clCreateCommandQueue = create_queue;
    cl.clCreateCommandQueueWithProperties = create_queue_from_list;
    cl.clGetCommandQueueInfo = queue_info;
    cl.clRetainCommandQueue = [](cl_command_queue queue) -> cl_int {
        return queue->references++ > 0 ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
    };
    cl.clReleaseCommandQueue = [](cl_command_queue queue) -> cl_int {
        queue->count_call();
        if (simulated::quirks().holds_work) simulated::flush(queue->commands);
        return queue->references-- > 0 ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
    };
    cl.clCreateProgramWithSource = [](cl_context context, auto, auto, auto, cl_int* status) {
        return give(new _cl_program{{}, context}, status);
    };
    cl.clGetProgramInfo = context_of<cl_program, CL_PROGRAM_CONTEXT>;
    cl.clGetKernelInfo = context_of<cl_kernel, CL_KERNEL_CONTEXT>;
    cl.clBuildProgram = [](cl_program program, auto, auto, const char* options, auto...) -> cl_int {
        const bool is_twofold = options != nullptr && std::strstr(options, "TWOFOLD") != nullptr;
        program->slowness = is_twofold ? 16 : 1;
        return CL_SUCCESS;
    };
    cl.clCreateKernel = [](cl_program program, auto, cl_int* status) {
        return give(new _cl_kernel{{}, program->context, program->slowness}, status);
    };
    cl.clSetKernelArg = set_argument;
    cl.clCreateBuffer = [](auto, auto, size_t size, auto, cl_int* status) {
        return give(new _cl_mem{{}, std::vector<char>(size)}, status);
    };
    cl.clGetMemObjectInfo = buffer_info;
    const auto keep = [](auto) -> cl_int { return CL_SUCCESS; };
    cl.clRetainContext = cl.clReleaseContext = keep;
    cl.clRetainProgram = cl.clReleaseProgram = keep;
    cl.clRetainKernel = cl.clReleaseKernel = keep;
    cl.clRetainMemObject = cl.clReleaseMemObject = keep;
}

}  // namespace test_opencl
