// Setting up a task's slot and starting its app there.
#pragma once

#include <string>

#include "host/app/app_channels.h"
#include "host/app/app_process.h"
#include "host/system/data_dir.h"
#include "model/plan/plan.h"
#include "model/plan/world.h"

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

// For a task that is in the state Running, and whose slot has been set up. An error is the
// computer's, and never the task's.
Result<StartedApp> start_app(const DataDir& dir, const World& world, const Placement& placement,
                             const Path& program, const GpuGrant& grant);

Result<> write_init_file(const DataDir& dir, const World& world, const TaskId& id,
                         const GpuGrant& grant, int shared_memory_key);

}  // namespace divvy
