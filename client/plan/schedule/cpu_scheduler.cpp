#include "plan/schedule/cpu_scheduler.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "state/accounting.h"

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
    CpuPlanner(std::span<const Entry> entries, const GpuClaims& gpus, const World& world,
               Plan& plan)
        : entries_{entries},
          gpus_{gpus},
          world_{world},
          plan_{plan},
          capacity_{cpus_left_by(gpus.feed, world)},
          choices_(entries.size()),
          ledger_{gpus.ledger},
          debts_{debts_of(world.state)},
          unclaimed_{static_cast<double>(capacity_)} {}

    // Which tasks should run, as if those that run now could leave at once.
    void choose() {
        std::vector<std::vector<const Entry*>> lines(world_.state.projects.size());
        for (const Entry& entry : entries_) {
            if (entry.is_ready) lines[entry.queue->project].push_back(&entry);
        }
        for (std::vector<const Entry*>& line : lines) std::ranges::reverse(line);
        const auto rank = [&](const std::vector<const Entry*>& line) {
            const Entry& head = *line.back();
            return head.rank(debts_.standing(head.queue->project, work_of_turn(head)));
        };
        bool has_kept_fillers = false;
        for (;;) {
            for (std::vector<const Entry*>& line : lines) {
                while (unclaimed_ < tolerance && !line.empty() && !line.back()->queue->is_light)
                    line.pop_back();
            }
            std::erase_if(lines, [](const auto& line) { return line.empty(); });
            if (lines.empty()) return;
            std::vector<const Entry*>& line = *std::ranges::min_element(lines, {}, rank);
            const Entry& entry = *line.back();
            line.pop_back();
            if (has_passed_over_ && entry.tier > Tier::in_turn &&
                !std::exchange(has_kept_fillers, true)) {
                for (const Entry& each : entries_) {
                    if (each.is_ready && each.is_filling_in) consider(each);
                }
            }
            consider(entry);
        }
    }

    void settle(Ledger& busy) {
        note_contest();
        double free = capacity_;
        Ledger staying = gpus_.ledger;
        for (const Entry& entry : entries_) {
            if (!choice_of(entry).is_chosen || !entry.is_busy ||
                entry.task->is_in(RunPhase::stopping))
                continue;
            free -= width_of(entry);
            staying.add(entry);
            place(entry);
        }
        let_others_reach_checkpoints(free, staying);
        for (const Entry& entry : entries_) {
            if (!entry.is_busy || choice_of(entry).is_placed) continue;
            free -= width_of(entry);
            if (entry.task->is_in(RunPhase::stopping)) continue;
            const Time paused = entry.is_running() ? world_.now : entry.task->run->placement.since;
            plan_.valid_until = std::min(plan_.valid_until, paused + time_to_pause);
        }
        for (const Entry& entry : entries_) {
            if (!choice_of(entry).is_chosen || entry.is_busy) continue;
            if (busy.refusal(entry) ||
                (!entry.queue->is_light && width_of(entry) > free + tolerance))
                continue;
            free -= width_of(entry);
            busy.add(entry);
            place(entry);
        }
    }

    void explain() {
        const int feeding = usable_cpus(world_) - capacity_;
        // The least of a queue's waiting tasks speaks for it, as a larger one may lack memory
        // alone.
        std::map<const Queue*, const Entry*> speakers;
        for (const Entry& entry : entries_) {
            if (!entry.is_ready || entry.task->has_begun || choice_of(entry).is_chosen) continue;
            const Entry*& least = speakers[entry.queue];
            if (least == nullptr || entry.memory < least->memory) least = &entry;
        }
        for (const Entry& entry : entries_) {
            const Choice& choice = choice_of(entry);
            if (!entry.is_ready || choice.is_placed) continue;
            if (entry.task->is_in(RunPhase::stopping)) {
                note_wait(entry, wait::Stopping{}, true, world_, plan_);
            } else if (choice.is_chosen) {
                const bool is_draining = std::ranges::any_of(plan_.placements, &Placement::leaving);
                note_wait(entry, is_draining ? Wait{wait::TurnEnding{}} : wait::UnitsNotVacated{},
                          true, world_, plan_);
            } else if (const Entry* const speaker = speakers[entry.queue];
                       entry.task->has_begun || speaker == &entry ||
                       (entry.memory > speaker->memory && !ledger_.has_memory_for(entry))) {
                const wait::NoCpuFree busy{static_cast<int>(std::ceil(width_of(entry))), feeding};
                note_wait(entry, ledger_.refusal(entry).value_or(busy), speaker != &entry, world_,
                          plan_);
            }
        }
    }

    // A task that only makes way for other work loses nothing, as long as there is memory for it.
    // One that the user holds stays only if the user prefers that, or if it would lose all of its
    // work.
    void keep_in_memory() {
        for (const Entry& entry : entries_) {
            if (entry.task->run == nullptr || choice_of(entry).is_placed) continue;
            const bool is_welcome = entry.is_ready || world_.preferences.leave_apps_in_memory ||
                                    world_.desktop.is_loaded;
            if (!choice_of(entry).is_chosen) {
                if (entry.task->task->progress->has_checkpoint() &&
                    !(is_welcome && ledger_.has_memory_for(entry))) {
                    continue;
                }
                ledger_.add_memory_of(entry);
            }
            plan_.paused.insert(entry.task->run->placement.task);
        }
    }

private:
    Choice& choice_of(const Entry& entry) { return choices_[&entry - entries_.data()]; }

    void consider(const Entry& entry) {
        if (choice_of(entry).is_chosen || ledger_.refusal(entry)) return;
        if (width_of(entry) > unclaimed_ + tolerance) {
            has_passed_over_ = true;
            return;
        }
        choice_of(entry) = {.is_chosen = true, .is_filler = has_passed_over_ && !entry.is_in_turn};
        unclaimed_ -= width_of(entry);
        ledger_.add(entry);
        debts_.expect(entry.queue->project, work_of_turn(entry));
    }

    // A task that is wider than all that is left runs alone on that.
    double width_of(const Entry& entry) const {
        return entry.queue->is_light ? 0
                                     : std::min<double>(entry.queue->cpus, std::max(capacity_, 1));
    }

    double work_of_turn(const Entry& entry) const {
        const Seconds time =
            std::clamp(entry.task->remaining, Seconds{1}, world_.preferences.turn_length);
        return recent_work_for(world_.state.host.cpu_flops * width_of(entry) * time.count(),
                               world_.config.options.work_half_life);
    }

    // The next task of a running one's own queue is no rival to it.
    void note_contest() {
        const Queue* only_queue = nullptr;
        bool has_several = false;
        bool has_waiting = false;
        for (const Entry& entry : entries_) {
            if (!entry.is_ready) continue;
            const bool waits = !choice_of(entry).is_chosen;
            has_several = has_several || (only_queue != nullptr && only_queue != entry.queue) ||
                          (waits && entry.tier != Tier::ordinary);
            only_queue = entry.queue;
            has_waiting = has_waiting || waits;
        }
        is_contested_ = has_several && has_waiting;
    }

    // At the end of its turn a task quits at a checkpoint, which frees its memory. It is suspended
    // at once instead if its successor cannot wait, or needs more CPUs than it alone would free.
    void let_others_reach_checkpoints(double& free, Ledger& staying) {
        double widest = 0;
        for (const Entry& entry : entries_) {
            if (!choice_of(entry).is_chosen || choice_of(entry).is_placed) continue;
            if (entry.is_pressing()) return;
            widest = std::max(widest, width_of(entry));
        }
        if (widest == 0 || world_.preferences.leave_apps_in_memory) return;
        for (const Entry& entry : entries_) {
            if (!entry.is_ready || !entry.is_running() || choice_of(entry).is_chosen) continue;
            const double width = width_of(entry);
            if (width < widest || width > free + tolerance || staying.refusal(entry)) continue;
            free -= width;
            staying.add(entry);
            place(entry);
        }
    }

    void place(const Entry& entry) {
        Choice& choice = choice_of(entry);
        choice.is_placed = true;
        const bool is_contested = is_contested_ && choice.is_chosen && !entry.queue->is_light;
        Placement placement = placement_for(entry, is_contested, world_);
        placement.leaving = !choice.is_chosen;
        placement.is_filler =
            choice.is_chosen ? choice.is_filler : entry.task->run->placement.is_filler;
        placement.cpu_count = width_of(entry);
        placement.is_squeezed = !entry.queue->is_light && entry.queue->cpus > width_of(entry);
        const bool is_throttled = !entry.queue->is_light && !entry.queue->version->is_virtual();
        placement.duty = is_throttled ? cpu_duty(world_) : Share::whole();
        if (is_contested) {
            plan_.valid_until =
                std::min(plan_.valid_until, placement.since + world_.preferences.turn_length);
        }
        plan_.placements.push_back(std::move(placement));
    }

    std::span<const Entry> entries_;
    const GpuClaims& gpus_;
    const World& world_;
    Plan& plan_;
    int capacity_;
    std::vector<Choice> choices_;  // by entry
    Ledger ledger_;                // of all that should run
    Debts debts_;
    double unclaimed_;
    bool has_passed_over_ = false;  // a task for being too wide
    bool is_contested_ = false;
};

}  // namespace

void plan_cpus(std::span<const Entry> entries, const GpuClaims& gpus, Ledger& busy,
               const World& world, Plan& plan) {
    CpuPlanner planner{entries, gpus, world, plan};
    planner.choose();
    planner.settle(busy);
    planner.explain();
    planner.keep_in_memory();
}

}  // namespace divvy
