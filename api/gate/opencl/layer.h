// What the parts of the gate's OpenCL side share. They are reached as a layer of the ICD loader, or
// by standing in for a loader that has no layers.
#pragma once

#include <CL/cl_icd.h>

#include <array>

#include "gate/pacing/pacer.h"

namespace divvy::gate {

// The device that the client gave to this task.
struct Assignment {
    cl_platform_id platform = nullptr;
    cl_device_id whole = nullptr;  // null if it was not found: the layer then changes nothing
    cl_device_id slice = nullptr;  // what the app is shown: a sub-device, or `whole`
    const char* pose_vendor = nullptr;
    std::array<cl_device_id, 64> platform_devices{};
};

// The loader calls a layer's functions with no context, so a process has exactly one of these.
struct Layer {
    const cl_icd_dispatch* next = nullptr;
    cl_icd_dispatch hooks{};
    Assignment assignment;
};

// The first call finds the assigned device.
Layer& layer();
inline const cl_icd_dispatch& next() {
    return *layer().next;
}

// A process may have several loaders. All get the same hooks, which call the first one's
// `functions`: a loader finds the driver from an object itself, so it can serve another's objects.
void install_hooks(const cl_icd_dispatch* functions);
const cl_icd_dispatch& installed_hooks();
// Whether the loader has taken the gate in as a layer.
bool leads_to_hooks(const cl_icd_dispatch& loader);

Assignment find_assignment(const cl_icd_dispatch& next);

// Whether `device` is the assigned one or any part of it.
bool is_assigned(cl_device_id device);
// The slice in place of the whole device.
cl_device_id confined(cl_device_id device);
// Measures whether work in this process keeps to its units, the first time that there is any.
void prove_confinement(Pacer& pacer, cl_device_id device);

void hook_devices(cl_icd_dispatch& hooks);
void hook_programs(cl_icd_dispatch& hooks);
void hook_queues(cl_icd_dispatch& hooks);
void hook_launches(cl_icd_dispatch& hooks);
void hook_copies(cl_icd_dispatch& hooks);
void hook_other_commands(cl_icd_dispatch& hooks);
void hook_command_buffers(cl_icd_dispatch& hooks);
void hook_user_events(cl_icd_dispatch& hooks);
void hook_callbacks(cl_icd_dispatch& hooks);
void hook_waits(cl_icd_dispatch& hooks);

void* opencl_stand_in_for(const char* name, void* found);

// Answers a clGet...Info query with `size` bytes from `value`.
cl_int answer(const void* value, std::size_t size, std::size_t room, void* out,
              std::size_t* size_out);

}  // namespace divvy::gate
