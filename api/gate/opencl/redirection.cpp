#include "gate/opencl/redirection.h"

#include <algorithm>
#include <span>

namespace divvy::gate {
namespace {

bool has_our_slice(cl_context context) {
    std::array<cl_device_id, RedirectedList::capacity> devices{};
    next().clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices.data(), nullptr);
    return std::ranges::any_of(devices, is_assigned);
}

// A context that the app has made of several GPUs of another platform cannot hold the slice.
cl_device_id redirected_in(cl_device_id device, FunctionRef<cl_context()> context) {
    if (!is_other_gpu(device)) return confined(device);
    return is_on_our_platform(device) || has_our_slice(context()) ? layer().assignment.slice
                                                                  : device;
}

}  // namespace

bool is_on_our_platform(cl_device_id device) {
    return std::ranges::count(layer().assignment.platform_devices, device) > 0;
}

bool is_other_gpu(cl_device_id device) {
    const Assignment& assignment = layer().assignment;
    if (device == nullptr || assignment.whole == nullptr || is_assigned(device)) return false;
    const auto type = info_of<cl_device_type>(next().clGetDeviceInfo, device, CL_DEVICE_TYPE);
    return (type & CL_DEVICE_TYPE_GPU) != 0 ||
           (assignment.pose_vendor != nullptr && is_on_our_platform(device));
}

cl_device_id redirected(cl_device_id device, cl_context context) {
    return redirected_in(device, [&] { return context; });
}

cl_device_id redirected(cl_device_id device, cl_program program) {
    return redirected_in(device, [&] {
        return info_of<cl_context>(next().clGetProgramInfo, program, CL_PROGRAM_CONTEXT);
    });
}

cl_device_id redirected(cl_device_id device, cl_kernel kernel) {
    return redirected_in(device, [&] {
        return info_of<cl_context>(next().clGetKernelInfo, kernel, CL_KERNEL_CONTEXT);
    });
}

RedirectedList::RedirectedList(const cl_device_id* devices, cl_uint count,
                               FunctionRef<cl_device_id(cl_device_id)> redirect)
    : original_{devices}, is_copied_{devices != nullptr && count <= capacity} {
    if (!is_copied_) return;
    const std::span list{copy_.data(), count};
    std::transform(devices, devices + count, list.begin(), confined);
    if (std::ranges::any_of(list, is_assigned)) return;
    const auto other = std::ranges::find_if(list, is_other_gpu);
    if (other != list.end()) *other = redirect(*other);
}

}  // namespace divvy::gate
