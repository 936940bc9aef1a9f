// What the parts of the OpenCL layer share.
#pragma once

#include <CL/cl_icd.h>

#include <atomic>
#include <cstddef>

#include "gate/pacer.h"

namespace divvy::gate {

// The device that the client gave to this task.
struct Assignment {
    cl_platform_id platform = nullptr;
    cl_device_id whole = nullptr;  // null if it was not found: the layer then changes nothing
    cl_device_id slice = nullptr;  // what the app is shown: a sub-device, or `whole`
    const char* pose_vendor = nullptr;
    Footprint footprint;
};

// The loader calls a layer's functions with no context, so a process has exactly one of these.
struct Layer {
    const cl_icd_dispatch* next = nullptr;
    cl_icd_dispatch hooks{};
    Assignment assignment;
    Pacer pacer;
    bool is_paced = false;
    std::atomic<int> open_user_events = 0;
};

// The first call finds the assigned device and joins the control page.
Layer& layer();

Assignment find_assignment(const cl_icd_dispatch& next);

// Whether `device` is the assigned one or any part of it.
bool is_assigned(cl_device_id device);

void hook_devices(cl_icd_dispatch& hooks);
void hook_launches(cl_icd_dispatch& hooks);

// Answers a clGet...Info query with `size` bytes from `value`.
cl_int answer(const void* value, std::size_t size, std::size_t room, void* out,
              std::size_t* size_out);

// -1 if the variable is not set.
int number_from_environment(const char* name);

}  // namespace divvy::gate
