// Setting up a task's slot and starting its app there.
#pragma once

#include <string>

#include "daemon/core/context.h"
#include "host/app/app_channels.h"
#include "host/app/app_process.h"
#include "model/plan/plan.h"

namespace divvy {

// The GPU that a task is given. `gpu` is null for a CPU task.
struct GpuGrant {
    const Gpu* gpu = nullptr;
    Share usage;
    Environment gate_environment;
    std::vector<int> device_numbers;  // of all its GPUs
};

struct StartedApp {
    AppChannels channels;
    AppProcess process;
};

// In the slot that has been furnished for it. Sets its progress back to its last checkpoint.
Result<StartedApp> start_app(Context& context, const Project& project, Task& task,
                             const Path& program, const Placement& placement,
                             const GpuGrant& grant);

Result<> write_init_file(const Context& context, const Project& project, const Task& task,
                         const GpuGrant& grant, int shared_memory_key);

// Notes in the slot whose it is and how far that task was at its last checkpoint.
Result<> write_slot_record(const Context& context, const Project& project, const Task& task);

}  // namespace divvy
