#include "plan/schedule/run_list.h"

#include <cmath>

#include "plan/limits/capacity.h"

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
    const Bytes seen = task.has_begun ? task.task->progress()->peak_memory : Bytes{};
    return std::max(seen, std::min(expected_memory(task, queue), limit));
}

RunnableTask runnable_for(const Candidate& task, const Workload& load, const World& world) {
    const Queue& queue = load.queues[task.queue];
    RunnableTask job{.task = &task,
                     .queue = &queue,
                     .memory = memory_of(task, queue, memory_for_tasks(world)),
                     .is_ready = task.is_ready};
    if (task.has_begun) job.cards = own_cards(*task.task, queue, load.cards);
    if (task.run != nullptr) {
        const Placement& placement = task.run->placement;
        const bool has_time =
            job.is_running() && world.now < placement.since + world.preferences.turn_length;
        job.is_in_turn = has_time && !placement.is_filler;
        job.is_filling_in = has_time && placement.is_filler;
        job.is_busy = queue.uses_gpu() || !task.is_in(RunPhase::suspended) ||
                      world.now < placement.since + time_to_pause;
        // It must leave a card that is gone or closed to it before it can go to another.
        if (queue.uses_gpu() && job.cards.empty()) job.is_ready = false;
    }
    job.tier = tier_of(task.pressure, job.is_in_turn);
    return job;
}

int places_for(const Queue& queue, const World& world) {
    if (queue.is_light) return std::numeric_limits<int>::max();
    if (!queue.uses_gpu()) return static_cast<int>(std::ceil(usable_cpus(world) / queue.cpus)) + 1;
    int places = 1;
    for (const Fit& fit : queue.fits) places += fit.is_usable() ? fit.batch : 0;
    return places;
}

// Tasks that have begun come before others, but not before a multithreaded or multi-GPU task that
// is due sooner, which would otherwise never find its CPUs or cards free together.
void sort(std::vector<RunnableTask>& jobs) {
    const auto key = [](const RunnableTask& job) {
        const bool is_wide =
            job.queue->uses_gpu() ? job.queue->cards_needed > 1 : job.queue->cpus > 1;
        const bool comes_later = job.tier == Tier::ordinary && !job.task->has_begun && !is_wide;
        const bool has_place =
            job.is_running() && (job.tier != Tier::ordinary || !job.placement().is_filler);
        return std::tuple{job.tier,   comes_later,        job.task->deadline,
                          !has_place, job.queue->project, job.task};
    };
    std::ranges::sort(jobs, {}, key);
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
                .push_back(runnable_for(task, load, world));
        }
    }
    sort(run_list.on_gpus);
    sort(run_list.on_cpus);
    return run_list;
}

TaskId id_of(const RunnableTask& job, const World& world) {
    return world.state.projects[job.queue->project].id_of(*job.task->task);
}

Placement placement_for(const RunnableTask& job, bool is_contested, const World& world) {
    const bool goes_on = job.is_running() && (job.is_in_turn || job.is_filling_in || !is_contested);
    return {.task = id_of(job, world),
            .since = goes_on ? job.placement().since : world.now,
            .pressure = job.task->pressure};
}

void note_wait(const RunnableTask& job, const Wait& reason, bool is_its_own, const World& world,
               Plan& plan) {
    const Project& project = world.state.projects[job.queue->project];
    if (is_its_own || job.task->has_begun) {
        plan.waiting.try_emplace(id_of(job, world), reason);
    } else {
        plan.waiting_by_version.try_emplace({project.url, project.position_of(*job.queue->version)},
                                            reason);
    }
}

}  // namespace divvy
