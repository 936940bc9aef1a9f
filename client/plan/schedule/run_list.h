// The tasks that one plan has to consider, in the order of their claims.
#pragma once

#include <tuple>
#include <vector>

#include "plan/forecast/forecast.h"

namespace divvy {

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
    bool is_filling_in = false;  // it has a turn only against others that would fill in too
    bool is_busy = false;        // its process computes, or may still

    bool is_running() const { return task->is_in(RunPhase::running); }
    bool is_pressing() const { return tier < Tier::in_turn; }

    // Less comes first. Tasks under pressure go by deadline, and others by their projects' debts.
    // Debts change with every second of work, so they must not settle a tie between deadlines.
    using Rank = std::tuple<Tier, ProjectPriorities::SchedPriority, Time, const RunnableTask*>;
    Rank rank(ProjectPriorities::SchedPriority sched_priority) const {
        const bool by_deadline = tier != Tier::in_turn && tier != Tier::ordinary;
        return {tier, by_deadline ? ProjectPriorities::SchedPriority{} : sched_priority,
                task->deadline, this};
    }
};

// Every task that has begun or is critical, and of each queue's others one more than could run.
struct RunList {
    std::vector<RunnableTask> on_gpus;
    std::vector<RunnableTask> on_cpus;
};

RunList make_run_list(const Forecast& ahead, const World& world);

// Starts a placement for a task that is to run. A turn that is over begins again if it was won
// against a rival.
Placement placement_for(const RunnableTask& runnable, bool is_contested, const World& world);

// Notes why a task waits. The first word on one that has not begun stands for its whole queue,
// unless it `is_its_own`.
void note_wait(const RunnableTask& runnable, const Wait& reason, bool is_its_own,
               const World& world, Plan& plan);

}  // namespace divvy
