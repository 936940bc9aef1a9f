// The part of the CUDA driver's interface that Divvy uses, found at run time. It is declared here
// so that the gate builds without the CUDA toolkit.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "gate/pacing/rate.h"

namespace divvy::gate::cuda {

using Status = int;
using Handle = void*;  // a context, stream, event, module, function or graph
using Address = std::uint64_t;

inline constexpr Status success = 0;
inline constexpr Status not_initialized = 3;
inline constexpr Status not_ready = 600;
inline constexpr Status first_failure_of_work = 700;  // lower ones are about the call itself

enum Attribute { clock_khz = 13, multiprocessors = 16, major_version = 75, minor_version = 76 };

struct LaunchConfig {
    std::array<unsigned, 3> grid;
    std::array<unsigned, 3> block;
    unsigned shared_bytes;
    Handle stream;
    void* attributes;
    unsigned attribute_count;
};

struct Resource {
    std::array<unsigned, 24> internal;
    unsigned multiprocessors;
    std::array<unsigned, 11> rest;
};

using LaunchKernel = Status(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                            unsigned, Handle, void**, void**);

// clang-format off
#define DIVVY_CUDA_FUNCTIONS(each) \
    each(init, cuInit, Status(unsigned)) \
    each(version, cuDriverGetVersion, Status(int*)) \
    each(device_count, cuDeviceGetCount, Status(int*)) \
    each(device_name, cuDeviceGetName, Status(char*, int, int)) \
    each(device_uuid, cuDeviceGetUuid, Status(void*, int)) \
    each(device_pci_address, cuDeviceGetPCIBusId, Status(char*, int, int)) \
    each(free_memory, cuMemGetInfo_v2, Status(std::size_t*, std::size_t*)) \
    each(device_memory, cuDeviceTotalMem_v2, Status(std::size_t*, int)) \
    each(device_attribute, cuDeviceGetAttribute, Status(int*, int, int)) \
    each(retain_primary, cuDevicePrimaryCtxRetain, Status(Handle*, int)) \
    each(release_primary, cuDevicePrimaryCtxRelease, Status(int)) \
    each(get_current, cuCtxGetCurrent, Status(Handle*)) \
    each(set_current, cuCtxSetCurrent, Status(Handle)) \
    each(push_current, cuCtxPushCurrent_v2, Status(Handle)) \
    each(pop_current, cuCtxPopCurrent_v2, Status(Handle*)) \
    each(current_device, cuCtxGetDevice, Status(int*)) \
    each(load_module, cuModuleLoadData, Status(Handle*, const void*)) \
    each(unload_module, cuModuleUnload, Status(Handle)) \
    each(get_function, cuModuleGetFunction, Status(Handle*, Handle, const char*)) \
    each(allocate, cuMemAlloc_v2, Status(Address*, std::size_t)) \
    each(free, cuMemFree_v2, Status(Address)) \
    each(address_range, cuMemGetAddressRange_v2, Status(Address*, std::size_t*, Address)) \
    each(upload, cuMemcpyHtoD_v2, Status(Address, const void*, std::size_t)) \
    each(download, cuMemcpyDtoH_v2, Status(void*, Address, std::size_t)) \
    each(launch, cuLaunchKernel, LaunchKernel) \
    each(wait_for_stream, cuStreamSynchronize, Status(Handle)) \
    each(query_stream, cuStreamQuery, Status(Handle)) \
    each(is_capturing, cuStreamIsCapturing, Status(Handle, int*)) \
    each(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, Status(int*)) \
    each(create_event, cuEventCreate, Status(Handle*, unsigned)) \
    each(record_event, cuEventRecord, Status(Handle, Handle)) \
    each(query_event, cuEventQuery, Status(Handle)) \
    each(destroy_event, cuEventDestroy_v2, Status(Handle)) \
    each(device_resource, cuDeviceGetDevResource, Status(int, Resource*, int)) \
    each(split_resource, cuDevSmResourceSplitByCount, Status(Resource*, unsigned*, const Resource*, Resource*, unsigned, unsigned)) \
    each(describe_resources, cuDevResourceGenerateDesc, Status(Handle*, Resource*, unsigned)) \
    each(create_green, cuGreenCtxCreate, Status(Handle*, Handle, int, unsigned)) \
    each(context_of_green, cuCtxFromGreenCtx, Status(Handle*, Handle))
// clang-format on

// One of the driver's functions. If the driver is too old to have it, a call fails.
template <class Type>
struct Function {
    Type* address = nullptr;

    template <class... Arguments>
    Status operator()(Arguments... arguments) const {
        return address == nullptr ? not_initialized : address(arguments...);
    }
};

struct Driver {
    // NOLINTNEXTLINE(bugprone-macro-parentheses)
#define DECLARE(member, name, ...) Function<__VA_ARGS__> member;
    DIVVY_CUDA_FUNCTIONS(DECLARE)
#undef DECLARE
};

Driver load_driver(void* library, void* (*find)(void*, const char*));

// These two work in the current context, and give 0 if they cannot.
double with_rate_kernel(const Driver& driver, Precision precision,
                        FunctionRef<double(RateKernel)> use);
// By the %smid that each block of a large launch sees.
int count_multiprocessors_in_use(const Driver& driver);

}  // namespace divvy::gate::cuda
