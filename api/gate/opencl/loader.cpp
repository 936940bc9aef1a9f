#include "gate/opencl/loader.h"

namespace divvy::gate {
namespace {

constexpr const char* rate_source = R"(
#ifdef TWOFOLD
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#else
typedef float real;
#endif
__kernel void rate(__global float* out, int iterations) {
    const real k = (real)(get_global_id(0) % 7) / 8;
    real a = 1, b = 2, c = 3, d = 4;
    for (int i = 0; i < iterations; ++i) {
        a = a * k + k;
        b = b * k + k;
        c = c * k + k;
        d = d * k + k;
    }
    out[get_global_id(0)] = (float)(a + b + c + d);
})";

template <class Handle>
struct Owned {
    Handle handle;
    cl_int (*release)(Handle);

    ~Owned() {
        if (handle != nullptr) release(handle);
    }
};

}  // namespace

cl_icd_dispatch load_opencl(void* library, void* (*find)(void*, const char*)) {
    cl_icd_dispatch cl{};
    if (library == nullptr) return cl;
#define LOAD(name, ...) cl.name = reinterpret_cast<decltype(cl.name)>(find(library, #name));
    DIVVY_HOOKED_OPENCL(LOAD)
    // clang-format off
    LOAD(clGetPlatformInfo) LOAD(clGetEventInfo) LOAD(clRetainEvent)
    LOAD(clReleaseEvent) LOAD(clFlush) LOAD(clCreateProgramWithSource) LOAD(clGetKernelInfo)
    LOAD(clCreateKernel) LOAD(clCreateBuffer) LOAD(clGetMemObjectInfo) LOAD(clReleaseMemObject)
    LOAD(clReleaseKernel) LOAD(clReleaseProgram) LOAD(clReleaseContext)
#undef LOAD
    return cl;
    // clang-format on
}

// A call that fails gives a null handle, which makes each later one fail too.
double with_rate_kernel(const cl_icd_dispatch& cl, cl_device_id device, Precision precision,
                        FunctionRef<double(RateKernel)> use) {
    const Owned<cl_context> context{
        cl.clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr), cl.clReleaseContext};
    if (context.handle == nullptr) return 0;
    const char* source = rate_source;
    const Owned<cl_program> program{
        cl.clCreateProgramWithSource(context.handle, 1, &source, nullptr, nullptr),
        cl.clReleaseProgram};
    cl.clBuildProgram(program.handle, 1, &device,
                      precision == Precision::twofold ? "-DTWOFOLD" : "", nullptr, nullptr);
    const Owned<cl_kernel> kernel{cl.clCreateKernel(program.handle, "rate", nullptr),
                                  cl.clReleaseKernel};
    const Owned<cl_mem> out{cl.clCreateBuffer(context.handle, CL_MEM_WRITE_ONLY,
                                              rate_kernel_items * sizeof(float), nullptr, nullptr),
                            cl.clReleaseMemObject};
    const Owned<cl_command_queue> queue{cl.clCreateCommandQueue(context.handle, device, 0, nullptr),
                                        cl.clReleaseCommandQueue};
    if (cl.clSetKernelArg(kernel.handle, 0, sizeof(cl_mem), &out.handle) != CL_SUCCESS) return 0;

    return use([&](int launches, int iterations) {
        const std::size_t items = rate_kernel_items;
        cl_int status = cl.clSetKernelArg(kernel.handle, 1, sizeof iterations, &iterations);
        for (int i = 0; i < launches && status == CL_SUCCESS; ++i) {
            status = cl.clEnqueueNDRangeKernel(queue.handle, kernel.handle, 1, nullptr, &items,
                                               nullptr, 0, nullptr, nullptr);
        }
        return status == CL_SUCCESS && cl.clFinish(queue.handle) == CL_SUCCESS;
    });
}

}  // namespace divvy::gate
