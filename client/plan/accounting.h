// Estimates of run time, and the running average of the work done for each project.
#pragma once

#include <span>

#include "model/gpu.h"
#include "model/gpu_report.h"
#include "model/plan.h"
#include "model/project.h"

namespace divvy {

// By the project's figures alone, with the whole of the device that the app asks for.
Seconds estimated_runtime(const Workunit& workunit, const AppVersion& version);

// Trusts the task's own pace more, the further it has come.
Seconds remaining_runtime(const Task& task, const Workunit& workunit, const AppVersion& version);

// What one task is getting of its GPU.
struct GpuPortion {
    double of_gpu = 1;
    double of_usual = 1;  // by which its elapsed time is weighted
};

// A limit counts only as far as it is `proved` to hold. `runs` include the task's own.
GpuPortion portion_of(const GpuSeat& seat, std::span<const Run> runs, const Gpu& gpu,
                      const Enforcement& proved);

// Brings the project's average up to `now`, given the operations done for it since the last call.
void record_work(Project& project, double operations, Time now);

}  // namespace divvy
