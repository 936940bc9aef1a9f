// An OpenCL driver that only answers questions, for testing detection. TEST_GPUS has one letter for
// each of its GPUs:
//
//     g  answers everything
//     m  refuses to give its memory and its compute units
//     c  crashes when asked for its memory
//     h  hangs when asked for its memory
//     s  advertises sub-devices and refuses to make them
#include <CL/cl_icd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

namespace {

// The loader expects every handle to begin with the driver's table.
struct Handle {
    const cl_icd_dispatch* table;
    char kind = 0;
    cl_uint number = 0;
};

struct Reply {
    std::size_t room;
    void* out;
    std::size_t* size;

    cl_int bytes(const void* value, std::size_t length) const {
        if (out != nullptr && room < length) return CL_INVALID_VALUE;
        if (out != nullptr) std::memcpy(out, value, length);
        if (size != nullptr) *size = length;
        return CL_SUCCESS;
    }
    cl_int text(const std::string& value) const { return bytes(value.c_str(), value.size() + 1); }
    template <class T>
    cl_int value(const T& value) const {
        return bytes(&value, sizeof value);
    }
};

const cl_icd_dispatch& table();

cl_int platform_info(cl_platform_id /*platform*/, cl_platform_info name, size_t room, void* out,
                     size_t* size) {
    const Reply reply{room, out, size};
    if (name == CL_PLATFORM_EXTENSIONS) return reply.text("cl_khr_icd");
    return reply.text(name == CL_PLATFORM_VERSION ? "OpenCL 1.2 test" : "Test");
}

cl_int device_ids(cl_platform_id /*platform*/, cl_device_type type, cl_uint room, cl_device_id* out,
                  cl_uint* count) {
    static std::array<Handle, 8> devices{};
    const std::string kinds = (type & CL_DEVICE_TYPE_GPU) != 0 ? std::getenv("TEST_GPUS") : "";
    for (cl_uint i = 0; i < kinds.size() && i < room; ++i) {
        devices.at(i) = {&table(), kinds[i], i};
        out[i] = reinterpret_cast<cl_device_id>(&devices.at(i));
    }
    if (count != nullptr) *count = static_cast<cl_uint>(kinds.size());
    return kinds.empty() ? CL_DEVICE_NOT_FOUND : CL_SUCCESS;
}

cl_int device_info(cl_device_id id, cl_device_info name, size_t room, void* out, size_t* size) {
    const Handle& device = *reinterpret_cast<Handle*>(id);
    const Reply reply{room, out, size};
    if (name == CL_DEVICE_GLOBAL_MEM_SIZE && device.kind == 'c') std::abort();
    while (name == CL_DEVICE_GLOBAL_MEM_SIZE && device.kind == 'h') pause();
    switch (name) {
        case CL_DEVICE_NAME:
            return reply.text("Test card <" + std::to_string(device.number) + "> & co");
        case CL_DEVICE_VENDOR: return reply.text("Advanced Micro Devices, Inc.");
        case CL_DEVICE_EXTENSIONS: return reply.text("cl_khr_fp64 cl_khr_pci_bus_info");
        case CL_DEVICE_DOUBLE_FP_CONFIG: return reply.value(cl_ulong{63});
        case CL_DEVICE_PCI_BUS_INFO_KHR:
            return reply.value(cl_device_pci_bus_info_khr{0, device.number + 1, 0, 0});
        case CL_DEVICE_MAX_COMPUTE_UNITS:
            return device.kind == 'm' ? CL_OUT_OF_RESOURCES : reply.value(cl_uint{36});
        case CL_DEVICE_GLOBAL_MEM_SIZE:
            return device.kind == 'm' ? CL_OUT_OF_RESOURCES : reply.value(cl_ulong{12} << 30);
        case CL_DEVICE_PARTITION_PROPERTIES:
            return reply.value(cl_device_partition_property{
                device.kind == 's' ? CL_DEVICE_PARTITION_BY_COUNTS : 0});
        default: return CL_INVALID_VALUE;
    }
}

const cl_icd_dispatch& table() {
    static const cl_icd_dispatch functions{
        .clGetPlatformInfo = platform_info,
        .clGetDeviceIDs = device_ids,
        .clGetDeviceInfo = device_info,
        .clCreateSubDevices = [](auto...) -> cl_int { return CL_DEVICE_PARTITION_FAILED; }};
    return functions;
}

cl_int platform_ids(cl_uint room, cl_platform_id* out, cl_uint* count) {
    static Handle platform{&table()};
    if (room > 0) out[0] = reinterpret_cast<cl_platform_id>(&platform);
    if (count != nullptr) *count = 1;
    return CL_SUCCESS;
}

}  // namespace

extern "C" void* clGetExtensionFunctionAddress(const char* func_name) {
    const std::string name = func_name;
    if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(platform_ids);
    return name == "clGetPlatformInfo" ? reinterpret_cast<void*>(platform_info) : nullptr;
}
