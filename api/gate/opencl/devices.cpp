// Shows the app its slice as if it were the whole GPU, by every way that OpenCL has to obtain a
// device, and puts the slice into its contexts.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <span>

#include "gate/opencl/redirection.h"

namespace divvy::gate {
namespace {

struct DeviceList {
    std::array<cl_device_id, RedirectedList::capacity> devices{};
    cl_uint count = 0;
};

bool is_our_sub_device(cl_device_id device) {
    const Assignment& assignment = layer().assignment;
    return device == assignment.slice && assignment.slice != assignment.whole;
}

// A CPU that poses is only a GPU, until the app has asked for CPUs and found it among them.
std::atomic<cl_device_type>& posed_type() {
    static constinit std::atomic<cl_device_type> type = CL_DEVICE_TYPE_GPU;
    return type;
}

// The driver's list, with the slice in place of its device. A CPU that poses is among the GPUs too.
cl_int list_devices(cl_platform_id platform, cl_device_type type, DeviceList& list) {
    const Assignment& assignment = layer().assignment;
    if (platform == nullptr) platform = assignment.platform;
    const bool adds_cpus = platform == assignment.platform && assignment.pose_vendor != nullptr &&
                           (type & CL_DEVICE_TYPE_GPU) != 0 && (type & CL_DEVICE_TYPE_CPU) == 0;
    if (type == CL_DEVICE_TYPE_CPU) posed_type() |= CL_DEVICE_TYPE_CPU;
    DeviceList found;
    const cl_int status =
        next().clGetDeviceIDs(platform, adds_cpus ? type | CL_DEVICE_TYPE_CPU : type,
                              RedirectedList::capacity, found.devices.data(), nullptr);
    if (status != CL_SUCCESS) return status;
    for (cl_device_id device : found.devices) {
        if (device == nullptr) break;
        const bool is_unasked =
            adds_cpus && device != assignment.whole &&
            (info_of<cl_device_type>(next().clGetDeviceInfo, device, CL_DEVICE_TYPE) & type) == 0;
        if (!is_unasked) list.devices[list.count++] = confined(device);
    }
    return CL_SUCCESS;
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id* devices, cl_uint* count) {
    const bool is_invalid = devices == nullptr ? count == nullptr : room == 0;
    if (layer().assignment.whole == nullptr || is_invalid) {
        return next().clGetDeviceIDs(platform, type, room, devices, count);
    }
    DeviceList list;
    const cl_int status = list_devices(platform, type, list);
    if (status != CL_SUCCESS) return next().clGetDeviceIDs(platform, type, room, devices, count);
    if (devices != nullptr) std::copy_n(list.devices.data(), std::min(room, list.count), devices);
    if (count != nullptr) *count = list.count;
    return status;
}

cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void* out,
                       size_t* size) {
    device = confined(device);
    const char* const vendor = layer().assignment.pose_vendor;
    if (vendor != nullptr && name == CL_DEVICE_TYPE && is_assigned(device)) {
        const cl_device_type type = posed_type();
        return answer(&type, sizeof type, room, out, size);
    }
    if (vendor != nullptr && name == CL_DEVICE_VENDOR && is_assigned(device)) {
        return answer(vendor, std::strlen(vendor) + 1, room, out, size);
    }
    // Asked for its parent or its partition type, the slice answers as the whole device would.
    const bool asks_origin = name == CL_DEVICE_PARENT_DEVICE || name == CL_DEVICE_PARTITION_TYPE;
    if (asks_origin && is_our_sub_device(device)) device = layer().assignment.whole;
    return next().clGetDeviceInfo(device, name, room, out, size);
}

// The app takes the slice for a root device, for which these two do nothing.
cl_int retain_device(cl_device_id device) {
    return is_our_sub_device(device) ? CL_SUCCESS : next().clRetainDevice(device);
}

cl_int release_device(cl_device_id device) {
    return is_our_sub_device(device) ? CL_SUCCESS : next().clReleaseDevice(device);
}

cl_int create_sub_devices(cl_device_id device, const cl_device_partition_property* properties,
                          cl_uint room, cl_device_id* devices, cl_uint* count) {
    if (is_other_gpu(device) && is_on_our_platform(device)) device = layer().assignment.whole;
    return next().clCreateSubDevices(confined(device), properties, room, devices, count);
}

using Notify = void (*)(const char*, const void*, size_t, void*);

// The place of the platform in a context's properties, or null.
template <class Property>
Property* platform_among(Property* properties) {
    for (; properties != nullptr && properties[0] != 0; properties += 2) {
        if (properties[0] == CL_CONTEXT_PLATFORM) return &properties[1];
    }
    return nullptr;
}

// Two drivers may list the same card, and BOINC's library then takes the first that it meets.
cl_context context_on_our_platform(const cl_context_properties* properties, Notify notify,
                                   void* data, cl_int* status) {
    const Assignment& assignment = layer().assignment;
    std::array<cl_context_properties, 33> own{};
    for (std::size_t i = 0; properties != nullptr && properties[i] != 0 && i + 2 < own.size();
         i += 2) {
        std::copy_n(&properties[i], 2, &own[i]);
    }
    if (cl_context_properties* const platform = platform_among(own.data()))
        *platform = reinterpret_cast<cl_context_properties>(assignment.platform);
    return next().clCreateContext(own[0] != 0 ? own.data() : nullptr, 1, &assignment.slice, notify,
                                  data, status);
}

cl_context create_context(const cl_context_properties* properties, cl_uint count,
                          const cl_device_id* devices, Notify notify, void* data, cl_int* status) {
    if (devices != nullptr && count == 1 && is_other_gpu(*devices) && !is_on_our_platform(*devices))
        return context_on_our_platform(properties, notify, data, status);
    const RedirectedList list{devices, count, [](cl_device_id device) {
                                  return is_on_our_platform(device) ? layer().assignment.slice
                                                                    : device;
                              }};
    return next().clCreateContext(properties, count, list.data(), notify, data, status);
}

bool is_platform(cl_platform_id platform) {
    std::array<cl_platform_id, 64> all{};
    next().clGetPlatformIDs(all.size(), all.data(), nullptr);
    return platform != nullptr && std::ranges::count(all, platform) > 0;
}

// What the gate cannot list goes to the driver, so that the error is the driver's own.
cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                    Notify notify, void* data, cl_int* status) {
    const cl_context_properties* const named = platform_among(properties);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenCL passes the handle as an integer
    auto* const platform = named == nullptr ? nullptr : reinterpret_cast<cl_platform_id>(*named);
    DeviceList list;
    if (layer().assignment.whole == nullptr || (named != nullptr && !is_platform(platform)) ||
        list_devices(platform, type, list) != CL_SUCCESS || list.count == 0) {
        return next().clCreateContextFromType(properties, type, notify, data, status);
    }
    return create_context(properties, list.count, list.devices.data(), notify, data, status);
}

// Drivers may name the whole device even where they were given a part of it: PoCL does.
template <auto query, cl_uint... DeviceQueries, class Object>
cl_int get_info_confined(Object object, cl_uint name, size_t room, void* out, size_t* size) {
    size_t filled = 0;
    const cl_int status = (next().*query)(object, name, room, out, &filled);
    if (status != CL_SUCCESS) return status;
    if (size != nullptr) *size = filled;
    if (out != nullptr && ((name == DeviceQueries) || ...)) {
        const std::span devices{static_cast<cl_device_id*>(out), filled / sizeof(cl_device_id)};
        std::ranges::transform(devices, devices.begin(), confined);
    }
    return status;
}

}  // namespace

cl_device_id confined(cl_device_id device) {
    const Assignment& assignment = layer().assignment;
    return device == assignment.whole ? assignment.slice : device;
}

void hook_devices(cl_icd_dispatch& hooks) {
    using Table = cl_icd_dispatch;
    hooks.clGetDeviceIDs = get_device_ids;
    hooks.clGetDeviceInfo = get_device_info;
    hooks.clRetainDevice = retain_device;
    hooks.clReleaseDevice = release_device;
    hooks.clCreateSubDevices = create_sub_devices;
    hooks.clCreateContext = create_context;
    hooks.clCreateContextFromType = create_context_from_type;
    hooks.clGetContextInfo = get_info_confined<&Table::clGetContextInfo, CL_CONTEXT_DEVICES>;
    hooks.clGetProgramInfo = get_info_confined<&Table::clGetProgramInfo, CL_PROGRAM_DEVICES>;
    hooks.clGetCommandQueueInfo = get_info_confined<&Table::clGetCommandQueueInfo, CL_QUEUE_DEVICE>;
    hooks.clGetGLContextInfoKHR =
        get_info_confined<&Table::clGetGLContextInfoKHR, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR,
                          CL_DEVICES_FOR_GL_CONTEXT_KHR>;
}

}  // namespace divvy::gate
