// OpenCL's header must come first: BOINC's hold a cut-down copy under the same guard.
#include "compute.h"

#include <boinc_api.h>
#include <boinc_opencl.h>

#include <stdexcept>
#include <string>

#include "science_app.h"

namespace science {

void check(cl_int status, const char* action) {
    if (status == CL_SUCCESS) return;
    throw std::runtime_error{"cannot " + std::string{action} + ": OpenCL error " +
                             std::to_string(status)};
}

Compute::Compute(cl_device_id device, const char* source, const char* kernel_name,
                 cl_command_queue_properties queue_properties) {
    cl_int status = CL_SUCCESS;
    context_.reset(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status));
    check(status, "create a context");
    queue_.reset(clCreateCommandQueue(context_.get(), device, queue_properties, &status));
    check(status, "create a queue");
    program_.reset(clCreateProgramWithSource(context_.get(), 1, &source, nullptr, &status));
    check(status, "create the program");
    if (clBuildProgram(program_.get(), 1, &device, "", nullptr, nullptr) != CL_SUCCESS) {
        std::vector<char> log(1 << 16);
        clGetProgramBuildInfo(program_.get(), device, CL_PROGRAM_BUILD_LOG, log.size() - 1,
                              log.data(), nullptr);
        throw std::runtime_error{"cannot build the program:\n" + std::string{log.data()}};
    }
    kernel_.reset(clCreateKernel(program_.get(), kernel_name, &status));
    check(status, "create the kernel");
}

Owned<cl_mem> Compute::make_buffer(const void* bytes, std::size_t size) {
    cl_int status = CL_SUCCESS;
    Owned<cl_mem> buffer{clCreateBuffer(context_.get(), CL_MEM_READ_WRITE, size, nullptr, &status),
                         clReleaseMemObject};
    check(status, "create a buffer");
    check(clEnqueueWriteBuffer(queue_.get(), buffer.get(), CL_TRUE, 0, size, bytes, 0, nullptr,
                               nullptr),
          "fill a buffer");
    return buffer;
}

int run_opencl_app(int argc, char** argv, const Science& science) {
    return run_app([&] {
        cl_device_id device = nullptr;
        cl_platform_id platform = nullptr;
        if (boinc_is_standalone() != 0) {
            check(clGetPlatformIDs(1, &platform, nullptr), "find a platform");
            check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr),
                  "find a device");
        } else {
            check(boinc_get_opencl_ids(argc, argv, 0, &device, &platform), "find the GPU");
        }
        const auto compute = std::make_shared<Compute>(device, science.source, science.kernel_name);
        return [compute, &science](int round) { return science.compute_round(*compute, round); };
    });
}

}  // namespace science
