#include "plan/schedule/cpu_scheduler.h"

#include <algorithm>
#include <cmath>
#include <map>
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

class CpuPlanner {
public:
    CpuPlanner(std::span<const RunnableTask> runnables, const GpuClaims& gpus, const World& world,
               Plan& plan)
        : runnables_{runnables},
          gpus_{gpus},
          world_{world},
          plan_{plan},
          capacity_{cpus_left_by(gpus.feed, world)},
          choices_(runnables.size()),
          limits_{gpus.limits},
          priorities_{priorities_of(world.state)},
          unclaimed_{static_cast<double>(capacity_)} {}

    // Which tasks should run, as if those that run now could leave at once.
    void choose() {
        std::vector<std::vector<const RunnableTask*>> lines(world_.state.projects.size());
        for (const RunnableTask& runnable : runnables_) {
            if (runnable.is_ready) lines[runnable.queue->project].push_back(&runnable);
        }
        for (std::vector<const RunnableTask*>& line : lines) std::ranges::reverse(line);
        const auto rank = [&](const std::vector<const RunnableTask*>& line) {
            const RunnableTask& head = *line.back();
            return head.rank(priorities_.sched_priority(head.queue->project, work_of_turn(head)));
        };
        bool has_kept_fillers = false;
        for (;;) {
            for (std::vector<const RunnableTask*>& line : lines) {
                while (unclaimed_ < tolerance && !line.empty() && !line.back()->queue->is_light)
                    line.pop_back();
            }
            std::erase_if(lines, [](const auto& line) { return line.empty(); });
            if (lines.empty()) return;
            std::vector<const RunnableTask*>& line = *std::ranges::min_element(lines, {}, rank);
            const RunnableTask& runnable = *line.back();
            line.pop_back();
            if (has_passed_over_ && runnable.tier > Tier::in_turn &&
                !std::exchange(has_kept_fillers, true)) {
                for (const RunnableTask& each : runnables_) {
                    if (each.is_ready && each.is_filling_in) consider(each);
                }
            }
            consider(runnable);
        }
    }

    void settle(ConcurrencyLimits& busy) {
        note_contest();
        double free = capacity_;
        ConcurrencyLimits staying = gpus_.limits;
        for (const RunnableTask& runnable : runnables_) {
            if (!choice_of(runnable).is_chosen || !runnable.is_busy ||
                runnable.task->is_in(RunPhase::stopping))
                continue;
            free -= width_of(runnable);
            staying.add(runnable);
            place(runnable);
        }
        let_others_reach_checkpoints(free, staying);
        for (const RunnableTask& runnable : runnables_) {
            if (!runnable.is_busy || choice_of(runnable).is_placed) continue;
            free -= width_of(runnable);
            if (runnable.task->is_in(RunPhase::stopping)) continue;
            const Time paused =
                runnable.is_running() ? world_.now : runnable.task->run->placement.since;
            plan_.valid_until = std::min(plan_.valid_until, paused + time_to_pause);
        }
        for (const RunnableTask& runnable : runnables_) {
            if (!choice_of(runnable).is_chosen || runnable.is_busy) continue;
            if (busy.refusal(runnable) ||
                (!runnable.queue->is_light && width_of(runnable) > free + tolerance))
                continue;
            free -= width_of(runnable);
            busy.add(runnable);
            place(runnable);
        }
    }

    void explain() {
        const int feeding = usable_cpus(world_) - capacity_;
        // The least of a queue's waiting tasks speaks for it, as a larger one may lack memory
        // alone.
        std::map<const Queue*, const RunnableTask*> speakers;
        for (const RunnableTask& runnable : runnables_) {
            if (!runnable.is_ready || runnable.task->has_begun || choice_of(runnable).is_chosen)
                continue;
            const RunnableTask*& least = speakers[runnable.queue];
            if (least == nullptr || runnable.memory < least->memory) least = &runnable;
        }
        for (const RunnableTask& runnable : runnables_) {
            const Choice& choice = choice_of(runnable);
            if (!runnable.is_ready || choice.is_placed) continue;
            if (runnable.task->is_in(RunPhase::stopping)) {
                note_wait(runnable, wait::Stopping{}, true, world_, plan_);
            } else if (choice.is_chosen) {
                const bool is_draining = std::ranges::any_of(plan_.placements, &Placement::leaving);
                note_wait(runnable,
                          is_draining ? Wait{wait::TurnEnding{}} : wait::UnitsNotVacated{}, true,
                          world_, plan_);
            } else if (const RunnableTask* const speaker = speakers[runnable.queue];
                       runnable.task->has_begun || speaker == &runnable ||
                       (runnable.memory > speaker->memory && !limits_.has_memory_for(runnable))) {
                const wait::NoCpuFree busy{static_cast<int>(std::ceil(width_of(runnable))),
                                           feeding};
                note_wait(runnable, limits_.refusal(runnable).value_or(busy), speaker != &runnable,
                          world_, plan_);
            }
        }
    }

    // A task that only makes way for other work loses nothing, as long as there is memory for it.
    // One that the user holds stays only if the user prefers that, or if it would lose all of its
    // work.
    void keep_in_memory() {
        for (const RunnableTask& runnable : runnables_) {
            if (runnable.task->run == nullptr || choice_of(runnable).is_placed) continue;
            const bool is_welcome = runnable.is_ready || world_.preferences.leave_apps_in_memory ||
                                    world_.desktop.is_loaded;
            if (!choice_of(runnable).is_chosen) {
                if (runnable.task->task->progress->has_checkpoint() &&
                    !(is_welcome && limits_.has_memory_for(runnable))) {
                    continue;
                }
                limits_.add_memory_of(runnable);
            }
            plan_.paused.insert(runnable.task->run->placement.task);
        }
    }

private:
    Choice& choice_of(const RunnableTask& runnable) {
        return choices_[&runnable - runnables_.data()];
    }

    void consider(const RunnableTask& runnable) {
        if (choice_of(runnable).is_chosen || limits_.refusal(runnable)) return;
        if (width_of(runnable) > unclaimed_ + tolerance) {
            has_passed_over_ = true;
            return;
        }
        choice_of(runnable) = {.is_chosen = true,
                               .is_filler = has_passed_over_ && !runnable.is_in_turn};
        unclaimed_ -= width_of(runnable);
        limits_.add(runnable);
        priorities_.expect(runnable.queue->project, work_of_turn(runnable));
    }

    // A task that is wider than all that is left runs alone on that.
    double width_of(const RunnableTask& runnable) const {
        return runnable.queue->is_light
                   ? 0
                   : std::min<double>(runnable.queue->cpus, std::max(capacity_, 1));
    }

    double work_of_turn(const RunnableTask& runnable) const {
        const Seconds time =
            std::clamp(runnable.task->remaining, Seconds{1}, world_.preferences.turn_length);
        return rec_for(world_.state.host.cpu_flops * width_of(runnable) * time.count(),
                       world_.config.options.rec_half_life);
    }

    // The next task of a running one's own queue is no rival to it.
    void note_contest() {
        const Queue* only_queue = nullptr;
        bool has_several = false;
        bool has_waiting = false;
        for (const RunnableTask& runnable : runnables_) {
            if (!runnable.is_ready) continue;
            const bool waits = !choice_of(runnable).is_chosen;
            has_several = has_several || (only_queue != nullptr && only_queue != runnable.queue) ||
                          (waits && runnable.tier != Tier::ordinary);
            only_queue = runnable.queue;
            has_waiting = has_waiting || waits;
        }
        is_contested_ = has_several && has_waiting;
    }

    // At the end of its turn a task quits at a checkpoint, which frees its memory. It is suspended
    // at once instead if its successor cannot wait, or needs more CPUs than it alone would free.
    void let_others_reach_checkpoints(double& free, ConcurrencyLimits& staying) {
        double widest = 0;
        for (const RunnableTask& runnable : runnables_) {
            if (!choice_of(runnable).is_chosen || choice_of(runnable).is_placed) continue;
            if (runnable.is_pressing()) return;
            widest = std::max(widest, width_of(runnable));
        }
        if (widest == 0 || world_.preferences.leave_apps_in_memory) return;
        for (const RunnableTask& runnable : runnables_) {
            if (!runnable.is_ready || !runnable.is_running() || choice_of(runnable).is_chosen)
                continue;
            const double width = width_of(runnable);
            if (width < widest || width > free + tolerance || staying.refusal(runnable)) continue;
            free -= width;
            staying.add(runnable);
            place(runnable);
        }
    }

    void place(const RunnableTask& runnable) {
        Choice& choice = choice_of(runnable);
        choice.is_placed = true;
        const bool is_contested = is_contested_ && choice.is_chosen && !runnable.queue->is_light;
        Placement placement = placement_for(runnable, is_contested, world_);
        placement.leaving = !choice.is_chosen;
        placement.is_filler =
            choice.is_chosen ? choice.is_filler : runnable.task->run->placement.is_filler;
        placement.cpu_count = width_of(runnable);
        placement.is_squeezed =
            !runnable.queue->is_light && runnable.queue->cpus > width_of(runnable);
        const bool is_throttled =
            !runnable.queue->is_light && !runnable.queue->version->is_virtual();
        placement.duty = is_throttled ? cpu_duty(world_) : Share::whole();
        if (is_contested) {
            plan_.valid_until =
                std::min(plan_.valid_until, placement.since + world_.preferences.turn_length);
        }
        plan_.placements.push_back(std::move(placement));
    }

    std::span<const RunnableTask> runnables_;
    const GpuClaims& gpus_;
    const World& world_;
    Plan& plan_;
    int capacity_;
    std::vector<Choice> choices_;  // by entry
    ConcurrencyLimits limits_;     // of all that should run
    ProjectPriorities priorities_;
    double unclaimed_;
    bool has_passed_over_ = false;  // a task for being too wide
    bool is_contested_ = false;
};

}  // namespace

void plan_cpus(std::span<const RunnableTask> runnables, const GpuClaims& gpus,
               ConcurrencyLimits& busy, const World& world, Plan& plan) {
    CpuPlanner planner{runnables, gpus, world, plan};
    planner.choose();
    planner.settle(busy);
    planner.explain();
    planner.keep_in_memory();
}

}  // namespace divvy
