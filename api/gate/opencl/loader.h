// The OpenCL functions that Divvy uses, found at run time so that no driver is linked.
#pragma once

#include <CL/cl_icd.h>

#include "gate/opencl/command_list.h"
#include "gate/pacing/rate.h"

// Those that the gate stands in for, each with its number of parameters.
// clang-format off
#define DIVVY_HOOKED_OPENCL(each) \
    each(clGetDeviceIDs, 5) each(clGetDeviceInfo, 5) each(clRetainDevice, 1) \
    each(clReleaseDevice, 1) each(clCreateSubDevices, 5) each(clCreateContext, 6) \
    each(clCreateContextFromType, 5) each(clCreateCommandQueue, 4) \
    each(clCreateCommandQueueWithProperties, 4) each(clGetContextInfo, 5) \
    each(clGetProgramInfo, 5) each(clGetCommandQueueInfo, 5) each(clGetPlatformIDs, 3) \
    each(clCreateProgramWithBinary, 7) each(clCreateProgramWithBuiltInKernels, 5) \
    each(clBuildProgram, 6) each(clCompileProgram, 9) each(clLinkProgram, 9) \
    each(clGetProgramBuildInfo, 6) each(clGetKernelWorkGroupInfo, 6) \
    each(clGetKernelSubGroupInfo, 8) \
    DIVVY_HOOKED_COMMANDS(each)
// clang-format on

namespace divvy::gate {

// Entries that the library lacks stay null.
cl_icd_dispatch load_opencl(void* library, void* (*find)(void*, const char*));

// Builds the rate kernel for the device and hands it to `use`. Gives 0 if that cannot be done.
double with_rate_kernel(const cl_icd_dispatch& cl, cl_device_id device, Precision precision,
                        FunctionRef<double(RateKernel)> use);

}  // namespace divvy::gate
