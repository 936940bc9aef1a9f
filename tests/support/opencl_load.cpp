// opencl-load ROUTE SECONDS KERNEL_ITERATIONS BATCH LOG
//
// Keeps an OpenCL device busy and knows nothing of BOINC or Divvy. It gets the device by ROUTE,
// queues BATCH kernels at a time without a wait, and adds each kernel's start and end, in
// nanoseconds on the driver's own clock, to LOG.
#include <CL/cl.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

namespace {

constexpr std::size_t work_groups = 48;
constexpr const char* source = R"(
__kernel void churn(__global uint* out, int iterations) {
    uint x = get_global_id(0);
    for (int i = 0; i < iterations; ++i) x = (x ^ (x >> 7)) * 2654435761u + i;
    out[get_global_id(0)] = x;
})";

void check(cl_int status, const char* action) {
    if (status == CL_SUCCESS) return;
    std::cerr << "cannot " << action << ": " << status << '\n';
    std::exit(1);
}

template <class T, class Query, class Object>
T info(Query query, Object object, cl_uint name) {
    std::array<T, 1> value{};
    check(query(object, name, sizeof value, value.data(), nullptr), "query");
    return value[0];
}

// The first GPU, or else the first device of any kind.
cl_device_id listed_device() {
    std::array<cl_platform_id, 16> platforms{};
    cl_uint count = 0;
    check(clGetPlatformIDs(platforms.size(), platforms.data(), &count), "list the platforms");
    for (const cl_device_type type :
         {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
        for (cl_uint i = 0; i < count; ++i) {
            cl_device_id device = nullptr;
            if (clGetDeviceIDs(platforms.at(i), type, 1, &device, nullptr) == CL_SUCCESS)
                return device;
        }
    }
    check(CL_DEVICE_NOT_FOUND, "find a device");
    return nullptr;
}

cl_device_id device_from_context_of_type(cl_device_type type) {
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContextFromType(nullptr, type, nullptr, nullptr, &status);
    check(status, "create a context from a type");
    return info<cl_device_id>(clGetContextInfo, context, CL_CONTEXT_DEVICES);
}

cl_device_id device_by(const std::string& route) {
    if (route == "context_of_gpus") return device_from_context_of_type(CL_DEVICE_TYPE_GPU);
    if (route == "context_of_all") return device_from_context_of_type(CL_DEVICE_TYPE_ALL);
    cl_device_id device = listed_device();
    if (route == "listed") return device;
    if (route == "default" || route == "cpu") {
        const cl_device_type type = route == "cpu" ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_DEFAULT;
        check(clGetDeviceIDs(nullptr, type, 1, &device, nullptr), "list the devices");
        return device;
    }
    if (route == "parent") {
        auto* const parent = info<cl_device_id>(clGetDeviceInfo, device, CL_DEVICE_PARENT_DEVICE);
        return parent == nullptr ? device : parent;
    }
    if (route == "own_sub_device") {
        const std::array<cl_device_partition_property, 4> first_unit{CL_DEVICE_PARTITION_BY_COUNTS,
                                                                     1};
        check(clCreateSubDevices(device, first_unit.data(), 1, &device, nullptr), "partition");
        return device;
    }
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    if (route == "queue") {
        return info<cl_device_id>(clGetCommandQueueInfo,
                                  clCreateCommandQueue(context, device, 0, nullptr),
                                  CL_QUEUE_DEVICE);
    }
    const char* text = source;
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    if (route == "program")
        return info<cl_device_id>(clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    check(route == "context" ? CL_SUCCESS : CL_INVALID_VALUE, "take that route");
    return info<cl_device_id>(clGetContextInfo, context, CL_CONTEXT_DEVICES);
}

cl_kernel build_kernel(cl_context context, cl_device_id device, std::size_t size,
                       cl_int iterations) {
    cl_int status = CL_SUCCESS;
    const char* text = source;
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    check(clBuildProgram(program, 1, &device, "", nullptr, nullptr), "build the program");
    cl_kernel kernel = clCreateKernel(program, "churn", &status);
    check(status, "create the kernel");
    cl_mem out =
        clCreateBuffer(context, CL_MEM_WRITE_ONLY, size * sizeof(cl_uint), nullptr, &status);
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out), "set the buffer");
    check(clSetKernelArg(kernel, 1, sizeof iterations, &iterations), "set the iterations");
    return kernel;
}

}  // namespace

int main(int argc, char** argv) {
    using Clock = std::chrono::steady_clock;
    check(argc == 6 ? CL_SUCCESS : CL_INVALID_VALUE, "run without five arguments");
    const std::chrono::duration<double> length{std::stod(argv[2])};
    std::vector<cl_event> batch(std::stoul(argv[4]));
    std::ofstream log{argv[5], std::ios::app};

    cl_device_id device = device_by(argv[1]);
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status, "create a context");
    cl_command_queue queue =
        clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
    check(status, "create a queue");
    const std::size_t group = 16;
    const std::size_t size = work_groups * group;
    cl_kernel kernel = build_kernel(context, device, size, std::stoi(argv[3]));

    for (const Clock::time_point start = Clock::now(); Clock::now() - start < length;) {
        for (cl_event& event : batch) {
            check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &size, &group, 0, nullptr,
                                         &event),
                  "launch");
        }
        check(clFinish(queue), "finish");
        for (cl_event event : batch) {
            log << info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START) << ' '
                << info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END) << '\n';
            clReleaseEvent(event);
        }
        log.flush();
    }
}
