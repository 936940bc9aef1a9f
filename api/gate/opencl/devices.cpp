// Shows the app its slice as if it were a whole GPU, by every way that OpenCL has to obtain a
// device.
#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "gate/opencl/layer.h"

namespace divvy::gate {
namespace {

class DeviceList {
public:
    void add(cl_device_id device) {
        if (count_ < devices_.size()) devices_[count_++] = device;
    }
    void add_once(cl_device_id device) {
        if (std::ranges::count(view(), device) == 0) add(device);
    }
    std::span<const cl_device_id> view() const { return {devices_.data(), count_}; }
    cl_uint count() const { return count_; }

    static constexpr cl_uint capacity = 64;

private:
    std::array<cl_device_id, capacity> devices_{};
    cl_uint count_ = 0;
};

bool is_our_sub_device(cl_device_id device) {
    const Assignment& assignment = layer().assignment;
    return device == assignment.slice && assignment.slice != assignment.whole;
}

template <class T>
T device_info(cl_device_id device, cl_device_info name) {
    T value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): OpenCL's handles are pointers
    next().clGetDeviceInfo(device, name, sizeof(T), &value, nullptr);
    return value;
}

// Every GPU of the assigned platform is listed as the slice, and other platforms' GPUs not at all.
// So the index that BOINC gives the app still holds, and any other index leads to the slice too.
cl_int list_devices(cl_platform_id platform, cl_device_type type, DeviceList& list) {
    const Assignment& assignment = layer().assignment;
    if (platform == nullptr) platform = assignment.platform;
    const bool is_home = platform == assignment.platform;
    if (is_home && type == CL_DEVICE_TYPE_DEFAULT) {
        list.add(assignment.slice);
        return CL_SUCCESS;
    }
    const bool is_posing = is_home && assignment.pose_vendor != nullptr;
    const bool wants_pose = is_posing && (type & CL_DEVICE_TYPE_GPU) != 0;
    std::array<cl_device_id, DeviceList::capacity> found{};
    const cl_int status = next().clGetDeviceIDs(platform, wants_pose ? CL_DEVICE_TYPE_ALL : type,
                                                DeviceList::capacity, found.data(), nullptr);
    if (status != CL_SUCCESS) return status;
    for (cl_device_id device : found) {
        if (device == nullptr) break;
        const bool is_gpu =
            (device_info<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
        if (device == assignment.whole || (is_gpu && is_home)) {
            list.add(assignment.slice);
        } else if (!is_gpu && !is_posing) {
            list.add(device);
        }
    }
    return list.count() > 0 ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id* devices, cl_uint* count) {
    const bool is_invalid = devices == nullptr ? count == nullptr : room == 0;
    if (layer().assignment.whole == nullptr || is_invalid) {
        return next().clGetDeviceIDs(platform, type, room, devices, count);
    }
    DeviceList list;
    const cl_int status = list_devices(platform, type, list);
    if (devices != nullptr) std::copy_n(list.view().data(), std::min(room, list.count()), devices);
    if (count != nullptr) *count = list.count();
    return status;
}

cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void* out,
                       size_t* size) {
    device = confined(device);
    const char* const vendor = layer().assignment.pose_vendor;
    if (vendor != nullptr && name == CL_DEVICE_TYPE && is_assigned(device)) {
        const cl_device_type gpu = CL_DEVICE_TYPE_GPU;
        return answer(&gpu, sizeof gpu, room, out, size);
    }
    if (vendor != nullptr && name == CL_DEVICE_VENDOR && is_assigned(device)) {
        return answer(vendor, std::strlen(vendor) + 1, room, out, size);
    }
    // As to its origin, the slice answers as the whole device would.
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
    return next().clCreateSubDevices(confined(device), properties, room, devices, count);
}

using Notify = void (*)(const char*, const void*, size_t, void*);

cl_context create_context(const cl_context_properties* properties, cl_uint count,
                          const cl_device_id* devices, Notify notify, void* data, cl_int* status) {
    if (devices == nullptr)
        return next().clCreateContext(properties, count, devices, notify, data, status);
    DeviceList list;
    for (cl_device_id device : std::span{devices, count}) list.add_once(confined(device));
    return next().clCreateContext(properties, list.count(), list.view().data(), notify, data,
                                  status);
}

cl_platform_id platform_in(const cl_context_properties* properties) {
    for (; properties != nullptr && properties[0] != 0; properties += 2) {
        if (properties[0] != CL_CONTEXT_PLATFORM) continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenCL passes the handle as an integer
        return reinterpret_cast<cl_platform_id>(properties[1]);
    }
    return nullptr;
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                    Notify notify, void* data, cl_int* status) {
    if (layer().assignment.whole == nullptr) {
        return next().clCreateContextFromType(properties, type, notify, data, status);
    }
    DeviceList list;
    if (const cl_int error = list_devices(platform_in(properties), type, list);
        error != CL_SUCCESS) {
        if (status != nullptr) *status = error;
        return nullptr;
    }
    return create_context(properties, list.count(), list.view().data(), notify, data, status);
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
