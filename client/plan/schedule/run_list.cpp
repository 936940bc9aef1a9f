#include "plan/schedule/run_list.h"

#include <algorithm>
#include <cmath>

#include "plan/limits/capacity.h"
#include "plan/schedule/concurrency_limits.h"

namespace divvy {
namespace {

Tier tier_of(Pressure pressure, bool is_in_turn) {
    if (pressure == Pressure::critical) return Tier::critical;
    if (pressure == Pressure::pressing) return Tier::pressing;
    if (is_in_turn) return Tier::in_turn;
    return pressure == Pressure::at_risk ? Tier::at_risk : Tier::ordinary;
}

// An estimate alone never keeps a task from running by itself.
Bytes memory_of(const Candidate& task, const Queue& queue, Bytes limit) {
    const Bytes seen = task.has_begun ? task.task->progress->peak_memory : Bytes{};
    return std::max(seen, std::min(expected_memory(task, queue), limit));
}

RunnableTask entry_for(const Candidate& task, const Workload& load, const World& world) {
    const Queue& queue = load.queues[task.queue];
    RunnableTask runnable{.task = &task,
                          .queue = &queue,
                          .memory = memory_of(task, queue, memory_for_tasks(world)),
                          .is_ready = task.is_ready};
    if (task.has_begun) runnable.cards = own_cards(*task.task, queue, load.cards);
    if (task.run != nullptr) {
        const Placement& placement = task.run->placement;
        const bool has_time =
            runnable.is_running() && world.now < placement.since + world.preferences.turn_length;
        runnable.is_in_turn = has_time && !placement.is_filler;
        runnable.is_filling_in = has_time && placement.is_filler;
        runnable.is_busy =
            !task.is_in(RunPhase::suspended) || world.now < placement.since + time_to_pause;
        // It must leave a card that is gone or closed to it before it can go to another.
        if (queue.uses_gpu() && runnable.cards.empty()) runnable.is_ready = false;
    }
    runnable.tier = tier_of(task.pressure, runnable.is_in_turn);
    return runnable;
}

int places_for(const Queue& queue, const World& world) {
    if (queue.is_light) return std::numeric_limits<int>::max();
    if (!queue.uses_gpu()) return static_cast<int>(std::ceil(usable_cpus(world) / queue.cpus)) + 1;
    int places = 1;
    for (const Fit& fit : queue.fits) places += fit.is_usable() ? fit.batch : 0;
    return places;
}

// Tasks that have begun come before others, but not before a wide one that is due sooner, which
// would otherwise never find its CPUs or cards free together.
void sort(std::vector<RunnableTask>& runnables) {
    const auto key = [](const RunnableTask& runnable) {
        const bool is_wide = runnable.queue->uses_gpu() ? runnable.queue->cards_needed > 1
                                                        : runnable.queue->cpus > 1;
        const bool comes_later =
            runnable.tier == Tier::ordinary && !runnable.task->has_begun && !is_wide;
        const bool has_place = runnable.is_running() && (runnable.tier != Tier::ordinary ||
                                                         !runnable.task->run->placement.is_filler);
        return std::tuple{runnable.tier,           comes_later,
                          runnable.task->deadline, !has_place,
                          runnable.queue->project, runnable.task};
    };
    std::ranges::sort(runnables, {}, key);
}

}  // namespace

RunList make_run_list(const Forecast& ahead, const World& world) {
    const Workload& load = ahead.load;
    std::vector<int> places;
    places.reserve(load.queues.size());
    for (const Queue& queue : load.queues) places.push_back(places_for(queue, world));
    std::vector<int> critical_places = places;

    RunList run_list;
    for (const std::vector<Candidate>& tasks : load.tasks) {
        for (const Candidate& task : tasks) {
            if (!task.has_begun) {
                int& left =
                    (task.pressure == Pressure::critical ? critical_places : places)[task.queue];
                if (!task.is_ready || left == 0) continue;
                --left;
            }
            (load.queues[task.queue].uses_gpu() ? run_list.on_gpus : run_list.on_cpus)
                .push_back(entry_for(task, load, world));
        }
    }
    sort(run_list.on_gpus);
    sort(run_list.on_cpus);
    return run_list;
}

Placement placement_for(const RunnableTask& runnable, bool is_contested, const World& world) {
    const bool goes_on =
        runnable.is_running() && (runnable.is_in_turn || runnable.is_filling_in || !is_contested);
    return {.task = world.state.projects[runnable.queue->project].id_of(*runnable.task->task),
            .since = goes_on ? runnable.task->run->placement.since : world.now,
            .pressure = runnable.task->pressure};
}

void note_wait(const RunnableTask& runnable, const Wait& reason, bool is_its_own,
               const World& world, Plan& plan) {
    const Project& project = world.state.projects[runnable.queue->project];
    if (is_its_own || runnable.task->has_begun) {
        plan.waiting.try_emplace(project.id_of(*runnable.task->task), reason);
    } else {
        plan.waiting_by_version.try_emplace(
            {project.url, static_cast<int>(runnable.queue->version - project.versions.data())},
            reason);
    }
}

}  // namespace divvy
