// Where an app's work goes. The app sees every device as the driver lists and describes it, but
// whichever GPU it takes, its contexts, programs and queues are made on the task's slice.
#pragma once

#include <array>

#include "gate/opencl/layer.h"

namespace divvy::gate {

template <class T, class Query, class Object>
T info_of(Query query, Object object, cl_uint name) {
    T value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): OpenCL's handles are pointers
    query(object, name, sizeof(T), &value, nullptr);
    return value;
}

// Whether it is a GPU, or a CPU beside one that poses as a GPU, and is no part of the task's.
bool is_other_gpu(cl_device_id device);
bool is_on_our_platform(cl_device_id device);

// The device to use in place of `device` with a context, or with one of its programs or kernels.
cl_device_id redirected(cl_device_id device, cl_context context);
cl_device_id redirected(cl_device_id device, cl_program program);
cl_device_id redirected(cl_device_id device, cl_kernel kernel);

// A copy of an app's list of devices that has the slice in it, if it has any GPU. It keeps its
// length and order, since apps pick from it by index.
class RedirectedList {
public:
    static constexpr cl_uint capacity = 64;

    RedirectedList(const cl_device_id* devices, cl_uint count,
                   FunctionRef<cl_device_id(cl_device_id)> redirect);

    // The app's own list where that is null or too long, so that the driver judges it.
    const cl_device_id* data() const { return is_copied_ ? copy_.data() : original_; }

private:
    const cl_device_id* original_;
    bool is_copied_;
    std::array<cl_device_id, capacity> copy_{};
};

}  // namespace divvy::gate
