// The run list: the tasks that one plan has to consider, sorted by their claim to run.
#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "plan/forecast/forecast.h"

namespace divvy {

// Best first. `in_turn` is a running task whose time slice is not over. See also `Pressure`.
enum class Tier { critical, pressing, in_turn, at_risk, ordinary };

// An app may take this long to obey a suspend message.
inline constexpr Seconds time_to_pause{1};

struct RunnableTask {
    const Candidate* task = nullptr;
    const Queue* queue = nullptr;
    Bytes memory;
    std::vector<int> cards;  // that it stays on; empty if it may go to any
    Tier tier = Tier::ordinary;
    bool is_ready = false;
    bool is_in_turn = false;
    bool is_filling_in = false;  // its time slice only protects it from other fillers
    bool is_busy = false;        // its process is computing, or may still be

    // A GPU task that is suspended keeps its place on its card, and so counts.
    bool is_running() const {
        return task->is_in(RunPhase::running) ||
               (queue->uses_gpu() && task->is_in(RunPhase::suspended));
    }
    const Placement& placement() const { return task->run->placement; }  // it must have a process
    bool is_pressing() const { return tier < Tier::in_turn; }

    // The smallest rank runs first. Tasks under deadline pressure go by EDF, and others by their
    // projects' scheduling priority. That changes with every second of work, so it must not break a
    // tie between deadlines.
    using Rank = std::tuple<Tier, ProjectPriorities::SchedPriority, Time, const RunnableTask*>;
    Rank rank(ProjectPriorities::SchedPriority sched_priority) const {
        const bool by_deadline = tier != Tier::in_turn && tier != Tier::ordinary;
        return {tier, by_deadline ? ProjectPriorities::SchedPriority{} : sched_priority,
                task->deadline, this};
    }
};

// Holds every task that has begun, and of each queue's other tasks one more than could run.
struct RunList {
    std::vector<RunnableTask> on_gpus;
    std::vector<RunnableTask> on_cpus;
};

RunList make_run_list(const Forecast& ahead, const World& world);

TaskId id_of(const RunnableTask& job, const World& world);

// Makes the placement of a task that is to run. A task whose time slice is over begins a new one if
// it won against a rival.
Placement placement_for(const RunnableTask& job, bool is_contested, const World& world);

inline void expire_by(Plan& plan, Time time) {
    plan.valid_until = std::min(plan.valid_until, time);
}

// Records why a task waits. The first reason given for a task that has not begun stands for its
// whole queue, unless `is_its_own`.
void note_wait(const RunnableTask& job, const Wait& reason, bool is_its_own, const World& world,
               Plan& plan);

}  // namespace divvy
