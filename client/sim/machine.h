// The processes of a simulated computer. Every limit that a plan sets is taken to hold exactly.
#pragma once

#include <span>
#include <vector>

#include "model/plan/simulation_report.h"
#include "plan/schedule/reconcile.h"
#include "sim/sim_host.h"
#include "state/task_events.h"

namespace divvy {

struct Process {
    const SimApp* sim_app = nullptr;
    const Task* task = nullptr;
    const Gpu* gpu = nullptr;  // its first
    Seconds runtime{};         // of the whole task on its device
    Seconds mixed_runtime{};
    bool is_doomed = false;
    Time since;         // it began or ceased to compute
    Seconds unsaved{};  // of computing since its last checkpoint

    GpuPortion portion;
    double busy = 0;   // the part of its GPU's time
    double speed = 1;  // as a part of its usual one
    bool is_mixed = false;
};

class Machine {
public:
    // Adds runs and the fate of tasks to `report`.
    Machine(SimHost& sim, SimulationReport& report) : sim_{sim}, report_{report} {}

    // These two go together, position by position.
    std::span<const Run> runs() const { return runs_; }
    std::span<const Process> processes() const { return processes_; }

    // Says whether that taught the client something.
    bool take_steps(const std::vector<Step>& steps, Time now);

    void switch_off(Time now);
    void close_records(Time now);

    // After tasks have been added or removed.
    void find_tasks();

    // When a process next ends, or stops at the checkpoint that it is to leave at.
    Time next_change(Time now) const;

    // `to` is no later than the next change.
    void pass(Time from, Time to);

private:
    bool measure(const Process& process, const Placement& placement, Time now);
    Bytes gpu_memory_of(const Process& process) const;
    void start(const Placement& placement, Time now);
    void stop(std::size_t index, RunPhase phase, Time now);
    void share_out();
    void share_out_lane(std::size_t index);
    bool is_out_of_memory(const GpuAssignment& assignment) const;
    Seconds checkpoint_interval(const Process& process) const;
    void compute(std::size_t index, Seconds time, Time now);
    void send(std::size_t index, const TaskEvent& event, Time now);
    void exit(std::size_t index, const ExitFacts& facts, Time now);
    bool ends(std::size_t index, Time now);
    void finish(std::size_t index, Time now);
    void fail(std::size_t index, Time now);
    void quit(std::size_t index, Time now);
    void record(std::size_t index, const char* outcome, Time now);

    SimHost& sim_;
    SimulationReport& report_;
    std::vector<Run> runs_;
    std::vector<Process> processes_;
};

}  // namespace divvy
