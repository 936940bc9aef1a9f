#include "plan/schedule/cpu_scheduler.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "state/rules/accounting.h"

namespace divvy {
namespace {

// Sums of fractions of a CPU are rounded.
constexpr double tolerance = 1e-6;

struct Choice {
    bool is_chosen = false;
    bool is_filler = false;
    bool is_placed = false;
};

class CpuScheduler {
public:
    CpuScheduler(std::span<const RunnableTask> jobs, const Forecast& ahead, const GpuClaims& gpus,
                 const World& world, Plan& plan)
        : jobs_{jobs},
          ahead_{ahead},
          gpus_{gpus},
          world_{world},
          plan_{plan},
          capacity_{cpus_left_by(gpus.feed, world)},
          choices_(jobs.size()),
          limits_{gpus.limits},
          priorities_{priorities_of(world.state)},
          unclaimed_{static_cast<double>(capacity_)} {}

    // Chooses the tasks that should run, as if those that run now could be preempted at once.
    void choose() {
        std::vector<std::vector<const RunnableTask*>> by_project(world_.state.projects.size());
        for (const RunnableTask& job : jobs_) {
            if (job.is_ready) by_project[job.queue->project].push_back(&job);
        }
        for (std::vector<const RunnableTask*>& waiting : by_project) std::ranges::reverse(waiting);
        const auto rank = [&](const std::vector<const RunnableTask*>& waiting) {
            const RunnableTask& head = *waiting.back();
            return head.rank(priorities_.sched_priority(head.queue->project, work_of_turn(head)));
        };
        bool has_kept_fillers = false;
        for (;;) {
            for (std::vector<const RunnableTask*>& waiting : by_project) {
                while (unclaimed_ < tolerance && !waiting.empty() &&
                       !waiting.back()->queue->is_light)
                    waiting.pop_back();
            }
            std::erase_if(by_project, [](const auto& waiting) { return waiting.empty(); });
            if (by_project.empty()) return;
            std::vector<const RunnableTask*>& waiting =
                *std::ranges::min_element(by_project, {}, rank);
            const RunnableTask& job = *waiting.back();
            waiting.pop_back();
            if (job.tier == Tier::in_turn || job.tier == Tier::at_risk) seat_wide_tasks(job);
            if (has_passed_over_ && job.tier > Tier::in_turn &&
                !std::exchange(has_kept_fillers, true)) {
                for (const RunnableTask& each : jobs_) {
                    if (each.is_ready && each.is_filling_in) consider(each);
                }
            }
            consider(job);
        }
    }

    void settle(ConcurrencyLimits& busy) {
        plan_.idle_cpus = std::max(0.0, unclaimed_);
        plan_.idle_memory = limits_.memory_left();
        note_contest();
        double free = capacity_;
        ConcurrencyLimits staying = gpus_.limits;
        for (const RunnableTask& job : jobs_) {
            if (!choice_of(job).is_chosen || !job.is_busy || job.task->is_in(RunPhase::stopping))
                continue;
            free -= width_of(job);
            staying.add(job);
            place(job);
        }
        let_others_reach_checkpoints(free, staying);
        for (const RunnableTask& job : jobs_) {
            if (!job.is_busy || choice_of(job).is_placed) continue;
            free -= width_of(job);
            if (job.task->is_in(RunPhase::stopping)) continue;
            const Time paused = job.is_running() ? world_.now : job.placement().since;
            expire_by(plan_, paused + time_to_pause);
        }
        for (const RunnableTask& job : jobs_) {
            if (!choice_of(job).is_chosen || job.is_busy) continue;
            if (busy.refusal(job) || (!job.queue->is_light && width_of(job) > free + tolerance))
                continue;
            free -= width_of(job);
            busy.add(job);
            place(job);
        }
    }

    void explain() {
        const int feeding = usable_cpus(world_) - capacity_;
        // A queue's reason is that of its smallest waiting task, as a larger one may only lack RAM.
        std::map<const Queue*, const RunnableTask*> smallest_of;
        for (const RunnableTask& job : jobs_) {
            if (!job.is_ready || job.task->has_begun || choice_of(job).is_chosen) continue;
            const RunnableTask*& least = smallest_of[job.queue];
            if (least == nullptr || job.memory < least->memory) least = &job;
        }
        for (const RunnableTask& job : jobs_) {
            const Choice& choice = choice_of(job);
            if (!job.is_ready || choice.is_placed) continue;
            if (job.task->is_in(RunPhase::stopping)) {
                note_wait(job, wait::Stopping{}, true, world_, plan_);
            } else if (choice.is_chosen) {
                const bool is_draining = std::ranges::any_of(plan_.placements, &Placement::leaving);
                note_wait(job, is_draining ? Wait{wait::TurnEnding{}} : wait::UnitsNotVacated{},
                          true, world_, plan_);
            } else if (const RunnableTask* const smallest = smallest_of[job.queue];
                       job.task->has_begun || smallest == &job ||
                       (job.memory > smallest->memory && !limits_.has_memory_for(job))) {
                const wait::NoCpuFree busy{static_cast<int>(std::ceil(width_of(job))), feeding};
                note_wait(job, limits_.refusal(job).value_or(busy), smallest != &job, world_,
                          plan_);
            }
        }
    }

    // A preempted task stays in memory if there is room. A suspended one stays only under "leave
    // apps in memory", or if it has no checkpoint yet.
    void keep_in_memory() {
        for (const RunnableTask& job : jobs_) {
            if (job.task->run == nullptr || choice_of(job).is_placed) continue;
            const bool may_stay =
                job.is_ready || world_.preferences.leave_apps_in_memory || world_.desktop.is_loaded;
            if (!choice_of(job).is_chosen) {
                if (job.task->task->progress()->has_checkpoint() &&
                    !(may_stay && limits_.has_memory_for(job))) {
                    continue;
                }
                limits_.add_memory_of(job);
            }
            plan_.paused.insert(job.placement().task);
        }
    }

private:
    Choice& choice_of(const RunnableTask& job) { return choices_[&job - jobs_.data()]; }

    // A multithreaded task cannot make up for lost time on more CPUs. So tasks that are only at
    // risk do not take its place if they can be in time on the CPUs beside it. Nor do narrower ones
    // keep it to the end of their turn if their project is well ahead.
    void seat_wide_tasks(const RunnableTask& rival) {
        constexpr double well_ahead = 1.1;
        if (!has_wide_task_ || (rival.tier == Tier::in_turn && rival.queue->cpus > 1)) return;
        while (const RunnableTask* const next = first_by_priority()) {
            if (next->queue->cpus <= 1 || limits_.refusal(*next)) return;
            auto bar = priorities_.sched_priority(next->queue->project, work_of_turn(*next));
            bar.second *= well_ahead;
            if (rival.tier == Tier::in_turn &&
                priorities_.sched_priority(rival.queue->project) <= bar)
                return;
            if (width_of(*next) + cpus_for_deadlines(next->queue->project) > unclaimed_ + tolerance)
                return;
            consider(*next);
        }
    }

    // Null if every task that could run is chosen.
    const RunnableTask* first_by_priority() {
        const auto rank = [&](const RunnableTask* job) {
            return priorities_.sched_priority(job->queue->project, work_of_turn(*job));
        };
        const RunnableTask* first = nullptr;
        for (const RunnableTask& job : jobs_) {
            if (!job.is_ready || choice_of(job).is_chosen || job.queue->is_light) continue;
            if (first == nullptr ||
                (job.queue->project != first->queue->project && rank(&job) < rank(first)))
                first = &job;
        }
        return first;
    }

    // Those that the other projects need besides what they have been given.
    double cpus_for_deadlines(int but_for) {
        std::vector<double> needs(world_.state.projects.size());
        for (const RunnableTask& job : jobs_) {
            const Flow& flow = ahead_.flows[job.task->queue];
            double& need = needs[job.queue->project];
            if (job.task->pressure != Pressure::none)
                need = std::max({need, flow.instances_needed, width_of(job)});
        }
        for (const RunnableTask& job : jobs_)
            needs[job.queue->project] -= choice_of(job).is_chosen ? width_of(job) : 0;
        needs[but_for] = 0;
        return std::accumulate(needs.begin(), needs.end(), 0.0,
                               [](double sum, double need) { return sum + std::max(0.0, need); });
    }

    void consider(const RunnableTask& job) {
        if (choice_of(job).is_chosen || limits_.refusal(job)) return;
        if (width_of(job) > unclaimed_ + tolerance) {
            has_passed_over_ = true;
            return;
        }
        choice_of(job) = {.is_chosen = true, .is_filler = has_passed_over_ && !job.is_in_turn};
        unclaimed_ -= width_of(job);
        limits_.add(job);
        priorities_.expect(job.queue->project, work_of_turn(job));
    }

    // A multithreaded task that needs more CPUs than GPU tasks leave runs alone on those.
    double width_of(const RunnableTask& job) const {
        return job.queue->is_light ? 0 : std::min<double>(job.queue->cpus, std::max(capacity_, 1));
    }

    double work_of_turn(const RunnableTask& job) const {
        const Seconds time =
            std::clamp(job.task->remaining, Seconds{1}, world_.preferences.turn_length);
        return rec_for(world_.state.host.cpu_flops * width_of(job) * time.count(),
                       world_.config.options.rec_half_life);
    }

    // Time slices only end when there is a rival, and the next task of the same queue is none.
    void note_contest() {
        const Queue* only_queue = nullptr;
        bool has_several = false;
        bool has_waiting = false;
        for (const RunnableTask& job : jobs_) {
            if (!job.is_ready) continue;
            const bool waits = !choice_of(job).is_chosen;
            has_several = has_several || (only_queue != nullptr && only_queue != job.queue) ||
                          (waits && job.tier != Tier::ordinary);
            only_queue = job.queue;
            has_waiting = has_waiting || waits;
        }
        is_contested_ = has_several && has_waiting;
    }

    // At the end of its turn a task quits at a checkpoint, which frees its memory. It is suspended
    // at once instead if its successor cannot wait, or needs more CPUs than it alone would free.
    void let_others_reach_checkpoints(double& free, ConcurrencyLimits& staying) {
        double widest = 0;
        for (const RunnableTask& job : jobs_) {
            if (!choice_of(job).is_chosen || choice_of(job).is_placed) continue;
            if (job.is_pressing()) return;
            widest = std::max(widest, width_of(job));
        }
        if (widest == 0 || world_.preferences.leave_apps_in_memory) return;
        for (const RunnableTask& job : jobs_) {
            if (!job.is_ready || !job.is_running() || choice_of(job).is_chosen) continue;
            const double width = width_of(job);
            if (width < widest || width > free + tolerance || staying.refusal(job)) continue;
            free -= width;
            staying.add(job);
            place(job);
        }
    }

    void place(const RunnableTask& job) {
        Choice& choice = choice_of(job);
        choice.is_placed = true;
        const bool is_contested = is_contested_ && choice.is_chosen && !job.queue->is_light;
        Placement placement = placement_for(job, is_contested, world_);
        placement.leaving = !choice.is_chosen;
        placement.is_filler = choice.is_chosen ? choice.is_filler : job.placement().is_filler;
        placement.cpu_count = width_of(job);
        placement.is_squeezed = !job.queue->is_light && job.queue->cpus > width_of(job);
        // VirtualBox's wrapper reads the preference itself.
        const bool is_throttled = !job.queue->is_light && !job.queue->version->throttles_itself &&
                                  job.queue->version->guest() != Guest::virtual_machine;
        placement.duty = is_throttled ? cpu_duty(world_) : Share::whole();
        if (!job.queue->is_light)
            placement.duty = std::min(placement.duty, world_.senses.cpus.limit);
        if (is_contested) expire_by(plan_, placement.since + world_.preferences.turn_length);
        plan_.placements.push_back(std::move(placement));
    }

    std::span<const RunnableTask> jobs_;
    const Forecast& ahead_;
    const GpuClaims& gpus_;
    const World& world_;
    Plan& plan_;
    int capacity_;
    std::vector<Choice> choices_;  // by position in the run list
    ConcurrencyLimits limits_;     // counts all chosen tasks
    ProjectPriorities priorities_;
    double unclaimed_;
    bool has_passed_over_ = false;  // a task needed more CPUs than were left
    bool is_contested_ = false;
    bool has_wide_task_ =
        std::ranges::any_of(jobs_, [](const RunnableTask& job) { return job.queue->cpus > 1; });
};

}  // namespace

void plan_cpus(std::span<const RunnableTask> jobs, const Forecast& ahead, const GpuClaims& gpus,
               ConcurrencyLimits& busy, const World& world, Plan& plan) {
    CpuScheduler scheduler{jobs, ahead, gpus, world, plan};
    scheduler.choose();
    scheduler.settle(busy);
    scheduler.explain();
    scheduler.keep_in_memory();
}

}  // namespace divvy
