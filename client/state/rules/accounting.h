// The running averages of the work done for each project, and of the time in which work is done.
#pragma once

#include <span>
#include <string>

#include "model/config/gpu.h"
#include "model/plan/gpu_report.h"
#include "model/plan/plan.h"
#include "model/state/state.h"

namespace divvy {

// What one task is getting of its GPU.
struct GpuPortion {
    double of_gpu = 1;
    double of_usual = 1;  // by which its elapsed time is weighted
    double of_lane = 1;   // what it and the tasks in its lane have together
};

// A limit counts only as far as it is `proved` to hold. `runs` include the task's own.
GpuPortion portion_of(const GpuAssignment& assignment, std::span<const Run> runs, const Gpu& gpu,
                      const Enforcement& proved);

// What a task's gate has counted since the task started.
struct GateTime {
    Seconds held{};  // off an idle device
    Seconds busy{};
};

struct GateLimit {
    double least_weight = 1;  // that of an app which would keep the whole GPU busy
    double unit_part = 1;     // of the GPU, to which its kernels are confined
    int tasks = 1;            // that are busy on those units in turn
};

// Weights a task's time by what the gate has really taken from it. An app that leaves its GPU idle
// for half of the time loses nothing to a limit of 50%.
class LostTime {
public:
    double weight_of(Seconds time, const GateTime& totals, const GateLimit& limit);

private:
    GateTime counted_;
    Seconds lost_{};  // and not yet taken off, as a long hold is counted only at its end
};

// The limit of a task whose time would otherwise be weighted by `portion`.
GateLimit gate_limit_of(const GpuAssignment& assignment, std::span<const Run> runs, const Gpu& gpu,
                        const GpuPortion& portion);

// BOINC's unit: a day at 1 GFLOPS earns 200.
double credit_for(double operations);

// What that many operations add to a project's recent work.
double rec_for(double operations, Seconds half_life);

// Lets the projects' past work fade up to `now`.
void decay_rec(State& state, Time now, Seconds half_life);

// Credits a task's project with `time` on `part` of each of its GPUs, or on its CPUs.
void record_gpu_work(Project& project, const GpuAssignment& assignment, std::span<const Gpu> gpus,
                     double part, Seconds time, Seconds half_life);
void record_cpu_work(Project& project, const Host& host, double cpus, Seconds time,
                     Seconds half_life);

// What the client has been doing since `uptime.as_of`.
enum class Activity { off, suspended, cpus_only, computing };
void record_uptime(Uptime& uptime, Activity activity, Time now, bool had_network = true);

// A computer that is off each night takes a while to show it.
bool is_uptime_known(const Uptime& uptime, Time now);

// For a client that has just read its state.
void begin_session(State& state, Time now);

}  // namespace divvy
