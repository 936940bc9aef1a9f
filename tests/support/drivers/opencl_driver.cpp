// An OpenCL driver for the simulated GPU. TEST_GPUS has one letter for each card that it lists:
//
//     g  an AMD card that answers everything
//     m  refuses to give its memory and its compute units
//     c  crashes when asked for its memory
//     h  hangs when asked for its memory
//     s  advertises sub-devices and refuses to make them
//     r  is on ROCm and obeys HSA_CU_MASK
//     R  is on ROCm and ignores it
//     i  is Intel's, and takes priority hints
//     n  is NVIDIA's
//     f  has no double precision
//     l  is little: it has 8 compute units and 2 GiB, where the others have 36 and 12
//     e  has 14 compute units
//     E  has 14 compute units, is on ROCm and obeys HSA_CU_MASK
//
// The cards are on PCI buses 1, 2 and so on, unless TEST_BUSES has a digit for each. A "/" in both
// settings begins a second platform. Where there is a file $TEST_GPU_STATE.TEST_GPUS, or one for
// TEST_BUSES, it stands for the setting. TEST_PLATFORM names the first platform, and
// with TEST_TWINS the second has the same name.
// simulated_work.h has the quirks.
#include <algorithm>
#include <array>
#include <thread>

#include "opencl_objects.h"
#include "simulated_gpu.h"

namespace test_opencl {
namespace {

// A platform or a device.
struct Handle {
    const cl_icd_dispatch* table;
    char kind = 0;
    cl_uint number = 0;
    cl_platform_id platform = nullptr;  // a device's
};

bool is_rocm() {
    return simulated::setting("TEST_GPUS").find_first_of("rRE") != std::string::npos;
}

const char* vendor_of(char kind) {
    if (kind == 'n') return "NVIDIA Corporation";
    return kind == 'i' ? "Intel(R) Corporation" : "Advanced Micro Devices, Inc.";
}

// Only a CPU can compute on the thread that waits.
cl_device_type device_type() {
    return CL_DEVICE_TYPE_GPU | (simulated::quirks().computes_in_wait ? CL_DEVICE_TYPE_CPU : 0);
}

// A platform's part of a setting.
std::string setting_for(cl_platform_id platform, const char* name) {
    std::string all = simulated::setting(name);
    if (std::ifstream file{simulated::setting("TEST_GPU_STATE") + '.' + name})
        std::getline(file, all);
    const bool is_second = reinterpret_cast<Handle*>(platform)->number > 0;
    return is_second ? all.substr(all.find('/') + 1) : all.substr(0, all.find('/'));
}

cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t room, void* out,
                     size_t* size) {
    const Reply reply{room, out, size};
    if (name == CL_PLATFORM_EXTENSIONS) return reply.text("cl_khr_icd");
    if (name == CL_PLATFORM_VERSION) return reply.text("OpenCL 1.2 test");
    if (reinterpret_cast<Handle*>(platform)->number > 0 && simulated::setting("TEST_TWINS").empty())
        return reply.text("Second");
    if (const std::string given = simulated::setting("TEST_PLATFORM"); !given.empty())
        return reply.text(given);
    return reply.text(is_rocm() ? "AMD Accelerated Parallel Processing" : "Test");
}

cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* out,
                  cl_uint* count) {
    static std::array<std::array<Handle, 8>, 2> all_devices{};
    auto& devices = all_devices.at(reinterpret_cast<Handle*>(platform)->number);
    const std::string kinds =
        (type & CL_DEVICE_TYPE_GPU) != 0 ? setting_for(platform, "TEST_GPUS") : "";
    const std::string buses = setting_for(platform, "TEST_BUSES");
    for (cl_uint i = 0; i < kinds.size() && i < room; ++i) {
        devices.at(i) = {&table(), kinds[i], buses.empty() ? i : buses.at(i) - '1', platform};
        out[i] = reinterpret_cast<cl_device_id>(&devices.at(i));
    }
    if (count != nullptr) *count = static_cast<cl_uint>(kinds.size());
    return kinds.empty() ? CL_DEVICE_NOT_FOUND : CL_SUCCESS;
}

cl_int device_info(cl_device_id id, cl_device_info name, size_t room, void* out, size_t* size) {
    const Handle& device = *reinterpret_cast<Handle*>(id);
    const Reply reply{room, out, size};
    const cl_uint units = units_of(device.kind);
    const cl_ulong memory = cl_ulong{device.kind == 'l' ? 2U : 12U} << 30;
    if (name == CL_DEVICE_GLOBAL_MEM_SIZE && device.kind == 'c') std::abort();
    while (name == CL_DEVICE_GLOBAL_MEM_SIZE && device.kind == 'h')
        std::this_thread::sleep_for(std::chrono::hours{1});
    switch (name) {
        case CL_DEVICE_NAME:
            return reply.text("Test card <" + std::to_string(device.number) + "> & co");
        case CL_DEVICE_PLATFORM: return reply.handle(device.platform);
        case CL_DEVICE_VENDOR: return reply.text(vendor_of(device.kind));
        case CL_DEVICE_VENDOR_ID: return reply.value(cl_uint{device.kind == 'i' ? 0x8086U : 1});
        case CL_DEVICE_TYPE: return reply.value(device_type());
        case CL_DRIVER_VERSION: return reply.text(is_rocm() ? "3581.0 (HSA1.1,LC)" : "1");
        case CL_DEVICE_EXTENSIONS:
            return reply.text(std::string{device.kind == 'f' ? "" : "cl_khr_fp64 "} +
                              "cl_khr_pci_bus_info cl_khr_priority_hints");
        case CL_DEVICE_DOUBLE_FP_CONFIG: return reply.value(cl_ulong{device.kind == 'f' ? 0U : 63});
        case CL_DEVICE_PCI_BUS_INFO_KHR:
            return reply.value(cl_device_pci_bus_info_khr{0, device.number + 1, 0, 0});
        case CL_DEVICE_MAX_COMPUTE_UNITS:
            return device.kind == 'm' ? CL_OUT_OF_RESOURCES : reply.value(units);
        case CL_DEVICE_GLOBAL_MEM_SIZE:
            return device.kind == 'm' ? CL_OUT_OF_RESOURCES : reply.value(memory);
        case CL_DEVICE_PARTITION_PROPERTIES:
            return reply.value(cl_device_partition_property{
                device.kind == 's' ? CL_DEVICE_PARTITION_BY_COUNTS : 0});
        default: return CL_INVALID_VALUE;
    }
}

cl_int platform_ids(cl_uint room, cl_platform_id* out, cl_uint* count) {
    static std::array platforms{Handle{&table(), 0, 0}, Handle{&table(), 0, 1}};
    const cl_uint listed = simulated::setting("TEST_GPUS").find('/') == std::string::npos ? 1 : 2;
    for (cl_uint i = 0; i < std::min(room, listed); ++i)
        out[i] = reinterpret_cast<cl_platform_id>(&platforms.at(i));
    if (count != nullptr) *count = listed;
    return CL_SUCCESS;
}

cl_context context_of_type(const cl_context_properties* properties, cl_device_type type,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
    cl_platform_id platform = nullptr;
    platform_ids(1, &platform, nullptr);
    for (const auto* each = properties; each != nullptr && each[0] != 0; each += 2) {
        if (each[0] == CL_CONTEXT_PLATFORM) platform = std::bit_cast<cl_platform_id>(each[1]);
    }
    std::array<cl_device_id, 8> devices{};
    cl_uint count = 0;
    if (device_ids(platform, type, devices.size(), devices.data(), &count) != CL_SUCCESS)
        return give<_cl_context>(nullptr, status, CL_DEVICE_NOT_FOUND);
    return table().clCreateContext(properties, count, devices.data(), notify, data, status);
}

}  // namespace

const cl_icd_dispatch& table() {
    static const cl_icd_dispatch functions = [] {
        cl_icd_dispatch cl{.clGetPlatformInfo = platform_info,
                           .clGetDeviceIDs = device_ids,
                           .clGetDeviceInfo = device_info,
                           .clCreateContextFromType = context_of_type};
        cl.clCreateSubDevices = [](auto...) -> cl_int { return CL_DEVICE_PARTITION_FAILED; };
        cl.clRetainDevice = cl.clReleaseDevice = [](auto) -> cl_int { return CL_SUCCESS; };
        add_objects(cl);
        add_commands(cl);
        return cl;
    }();
    return functions;
}

}  // namespace test_opencl

extern "C" void* clGetExtensionFunctionAddress(const char* func_name) {
    using namespace test_opencl;
    const std::string name = func_name;
    if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(platform_ids);
    return name == "clGetPlatformInfo" ? reinterpret_cast<void*>(platform_info) : nullptr;
}
