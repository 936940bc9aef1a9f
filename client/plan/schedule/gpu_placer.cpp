#include "plan/schedule/gpu_placer.h"

#include <algorithm>

#include "plan/schedule/gpu_assignment.h"
#include "plan/schedule/gpu_scheduler.h"
#include "state/gpu/suspects.h"

namespace divvy {
namespace {

using Interest = std::vector<std::vector<bool>>;  // by card and then by project

Interest interest_of(std::span<const RunnableTask> runnables, const Workload& load) {
    Interest has_work(load.cards.size(), std::vector<bool>(load.tasks.size()));
    for (int card = 0; card < std::ssize(load.cards); ++card) {
        if (!load.cards[card].is_split()) continue;
        for (const RunnableTask& runnable : runnables) {
            const bool may_come = runnable.cards.empty() ? runnable.queue->fits[card].is_usable()
                                                         : runnable.cards.front() == card;
            if (runnable.is_ready && may_come) has_work[card][runnable.queue->project] = true;
        }
    }
    return has_work;
}

// A project whose tasks all go elsewhere, or wait under a limit, must not keep a slice from the
// others. Says whether there was one.
bool drop_idle_claims(Interest& has_work, std::span<const RunnableTask> runnables,
                      const Layout& layout, const Turns& turns) {
    bool has_dropped = false;
    for (int card = 0; card < std::ssize(has_work); ++card) {
        for (int project = 0; project < std::ssize(has_work[card]); ++project) {
            const int slice_id = layout.slice_id_of[card][project];
            if (!has_work[card][project] || slice_id < 0 || turns.occupancy.holder(slice_id) >= 0)
                continue;
            const auto runs_here = [&](const RunnableTask& runnable) {
                return runnable.is_ready && runnable.is_running() &&
                       runnable.queue->project == project && runnable.cards.front() == card;
            };
            if (std::ranges::any_of(runnables, runs_here)) continue;
            has_work[card][project] = false;
            has_dropped = true;
        }
    }
    return has_dropped;
}

class GpuPlacer {
public:
    GpuPlacer(std::span<const RunnableTask> runnables, const Forecast& ahead, const Layout& layout,
              const Turns& turns, const World& world, Plan& plan)
        : runnables_{runnables},
          ahead_{ahead},
          cards_{ahead.load.cards},
          layout_{layout},
          turns_{turns},
          world_{world},
          plan_{plan},
          turn_began_(layout.slice_refs.size()) {}

    // Those that should go on come first, so that a lowered limit falls on the others.
    void keep_running_tasks() {
        Occupancy kept{ahead_.load, layout_};
        ConcurrencyLimits limits{ahead_.load, world_};
        for (const bool booked : {true, false}) {
            for (const RunnableTask& runnable : runnables_) {
                if (!runnable.is_ready || !runnable.is_running() || is_booked(runnable) != booked)
                    continue;
                const std::vector<int> slice_ids = own_slices(runnable);
                if (slice_ids.empty() || (!booked && must_stop(runnable, slice_ids, kept, limits)))
                    continue;
                for (const int card : runnable.cards) kept.add(runnable, card);
                limits.add(runnable);
                place(runnable, slice_ids);
            }
        }
    }

    void start_and_explain(ConcurrencyLimits& busy) {
        Occupancy present{ahead_.load, layout_};
        for (const RunnableTask& runnable : runnables_) {
            for (int card = 0; runnable.is_busy && card < std::ssize(cards_); ++card) {
                if (runnable.task->run->placement.assignment->is_on(cards_[card].gpu->id))
                    present.add(runnable, card);
            }
        }
        std::vector<bool> is_explained(ahead_.load.queues.size());
        for (const RunnableTask& runnable : runnables_) {
            if (std::ranges::count(placed_, &runnable, &Placed::runnable) > 0) continue;
            if (runnable.task->run != nullptr && (!runnable.is_ready || is_booked(runnable))) {
                note_wait(runnable, wait::Stopping{}, true, world_, plan_);
            } else if (is_booked(runnable)) {
                start(runnable, present, busy);
            } else if (runnable.is_ready &&
                       (runnable.task->has_begun || !is_explained[runnable.task->queue])) {
                note_wait(runnable, reason_for(runnable, turns_, ahead_.load, layout_, world_.now),
                          false, world_, plan_);
                if (!runnable.task->has_begun) is_explained[runnable.task->queue] = true;
            }
        }
    }

    void share_out_time() {
        for (int slice_id = 0; slice_id < std::ssize(layout_.slice_refs); ++slice_id) {
            std::vector<GpuAssignment*> assignments;
            for (const Placed& each : placed_) {
                if (each.slice_id == slice_id)
                    assignments.push_back(&*plan_.placements[each.placement].assignment);
            }
            budget_time(assignments, layout_.slice_of(slice_id).share,
                        *cards_[layout_.slice_refs[slice_id].card].gpu);
        }
    }

    // Between two turns the CPUs are kept for the tasks that are about to start.
    Feed feed() const {
        Feed placed;
        Feed booked;
        const Topology& topology = world_.state.host.topology;
        for (const Placed& each : placed_) placed.add(each.runnable->queue->cpus, topology);
        for (const RunnableTask& runnable : runnables_) {
            if (is_booked(runnable)) booked.add(runnable.queue->cpus, topology);
        }
        const bool is_draining = std::ranges::any_of(plan_.placements, &Placement::leaving);
        if (is_draining) return placed;
        return {std::max(placed.cpus, booked.cpus), std::max(placed.cores, booked.cores)};
    }

private:
    struct Placed {
        const RunnableTask* runnable = nullptr;
        int slice_id = 0;
        std::size_t placement = 0;
    };

    const Booking& booking_of(const RunnableTask& runnable) const {
        return turns_.bookings[&runnable - runnables_.data()];
    }
    bool is_booked(const RunnableTask& runnable) const {
        return !booking_of(runnable).slice_ids.empty();
    }

    // Empty if its project has no share of one of its cards.
    std::vector<int> own_slices(const RunnableTask& runnable) const {
        std::vector<int> slice_ids;
        for (const int card : runnable.cards)
            slice_ids.push_back(layout_.slice_id_of[card][runnable.queue->project]);
        return std::ranges::count(slice_ids, -1) > 0 ? std::vector<int>{} : slice_ids;
    }

    // A task that has lost its place leaves at its next checkpoint, unless it is over a limit and
    // has little to lose, or memory is short, or waiting would lose more work than it saves.
    bool must_stop(const RunnableTask& runnable, const std::vector<int>& slice_ids,
                   const Occupancy& kept, const ConcurrencyLimits& limits) {
        const Seconds little = 2 * std::max(world_.preferences.checkpoint_interval, Seconds{60});
        const Seconds unsaved = runnable.task->task->progress->unsaved();
        const int slice_id = slice_ids.front();
        const bool is_over_limit =
            limits.refusal(runnable) ||
            (!kept.is_closed_to(runnable, slice_id) && kept.refusal(runnable, slice_id));
        if (!limits.has_memory_for(runnable) || (is_over_limit && unsaved <= little)) return true;
        if (runnable.is_pressing()) return false;
        for (const RunnableTask& rival : runnables_) {
            const std::vector<int>& wanted = booking_of(rival).slice_ids;
            if (!rival.is_pressing() || rival.is_running() ||
                std::ranges::find_first_of(wanted, slice_ids) == wanted.end()) {
                continue;
            }
            const Flow& flow = ahead_.flows[rival.task->queue];
            if (unsaved > std::max(little, flow.pressed_work)) continue;
            if (world_.now >= flow.last_call - little) return true;
            plan_.valid_until = std::min(plan_.valid_until, flow.last_call - little);
        }
        return false;
    }

    // Whether a process holds units of the bay that it must give up before the task may start. A
    // neighbour that takes slots of time on the same units is no hindrance.
    bool is_obstructed(const RunnableTask& runnable, int slice_id) const {
        const int index = layout_.slice_refs[slice_id].card;
        const Slice& slice = layout_.slice_of(slice_id);
        const std::vector<Slice>& slices = layout_.divisions[index].slices;
        return std::ranges::any_of(world_.runs, [&](const Run& run) {
            const std::optional<GpuAssignment>& assignment = run.placement.assignment;
            if (!assignment || !assignment->is_on(cards_[index].gpu->id)) return false;
            if (!assignment->other_gpu_ids.empty() || runnable.queue->cards_needed > 1) return true;
            const Lane& lane = assignment->lane;
            const auto home = std::ranges::find_if(slices, [&](const Slice& each) {
                return each.owner.empty() || each.owner == run.placement.task.project_url;
            });
            if (home != slices.end() && &*home == &slice) {
                return lane.units != slice.units ||
                       (!cards_[index].mixes() &&
                        lane.app != ahead_.load.apps[runnable.queue->app].key);
            }
            return lane.units.overlaps(slice.units) &&
                   (home == slices.end() || lane.units != home->units);
        });
    }

    // Another task that is to have the card of that bay to itself, or null.
    const RunnableTask* one_alone(const RunnableTask& runnable, int slice_id) const {
        if (world_.state.retries.tasks.empty()) return nullptr;
        const auto alone = std::ranges::find_if(runnables_, [&](const RunnableTask& other) {
            const Project& project = world_.state.projects[other.queue->project];
            return is_booked(other) &&
                   layout_.slice_refs[booking_of(other).slice_ids.front()].card ==
                       layout_.slice_refs[slice_id].card &&
                   runs_alone(world_.state, project.id_of(*other.task->task));
        });
        return alone == runnables_.end() || &*alone == &runnable ? nullptr : &*alone;
    }

    void start(const RunnableTask& runnable, Occupancy& present, ConcurrencyLimits& busy) {
        const std::vector<int>& slice_ids = booking_of(runnable).slice_ids;
        if (const RunnableTask* const alone = one_alone(runnable, slice_ids.front())) {
            // Its time alone ends by its progress, which raises no event.
            plan_.valid_until = std::min(plan_.valid_until, world_.now + Seconds{5});
            return note_wait(runnable, wait::OtherRunsAlone{alone->task->task->name}, true, world_,
                             plan_);
        }
        const auto is_taken = [&](int slice_id) {
            return present.refusal(runnable, slice_id) || is_obstructed(runnable, slice_id);
        };
        if (busy.refusal(runnable) || std::ranges::any_of(slice_ids, is_taken)) {
            const bool is_draining = std::ranges::any_of(placed_, [&](const Placed& each) {
                return plan_.placements[each.placement].leaving &&
                       std::ranges::count(slice_ids, each.slice_id) > 0;
            });
            return note_wait(runnable,
                             is_draining ? Wait{wait::TurnEnding{}} : wait::UnitsNotVacated{}, true,
                             world_, plan_);
        }
        for (const int slice_id : slice_ids)
            present.add(runnable, layout_.slice_refs[slice_id].card);
        busy.add(runnable);
        place(runnable, slice_ids);
    }

    void place(const RunnableTask& runnable, const std::vector<int>& slice_ids) {
        const int slice_id = slice_ids.front();
        const Card& card = cards_[layout_.slice_refs[slice_id].card];
        const bool is_contested = is_booked(runnable) && turns_.is_contested[slice_id];
        Placement placement = placement_for(runnable, is_contested, world_);
        GpuAssignment& assignment = placement.assignment.emplace(
            assignment_in(runnable, slice_ids, layout_, ahead_.load, world_));
        placement.cpu_count = runnable.queue->cpus;
        placement.is_filler = is_booked(runnable) ? booking_of(runnable).is_filler
                                                  : runnable.task->run->placement.is_filler;
        if (runnable.is_running()) {
            const bool differs =
                keep_as_started(assignment, *runnable.task->run->placement.assignment, *card.gpu);
            placement.leaving = differs || !is_booked(runnable);
        }
        // A batch has one turn, which its first task began.
        if (is_booked(runnable) && !card.mixes()) {
            placement.since = turn_began_[slice_id].value_or(placement.since);
            turn_began_[slice_id] = placement.since;
        }
        if (is_contested) {
            plan_.valid_until =
                std::min(plan_.valid_until, placement.since + world_.preferences.turn_length);
        }
        placed_.push_back({&runnable, slice_id, plan_.placements.size()});
        plan_.placements.push_back(std::move(placement));
    }

    std::span<const RunnableTask> runnables_;
    const Forecast& ahead_;
    std::span<const Card> cards_;
    const Layout& layout_;
    const Turns& turns_;
    const World& world_;
    Plan& plan_;
    std::vector<Placed> placed_;
    std::vector<std::optional<Time>> turn_began_;  // by bay
};

}  // namespace

GpuClaims plan_gpus(std::span<const RunnableTask> runnables, const Forecast& ahead,
                    const ConcurrencyLimits& set_aside, ConcurrencyLimits& busy, const World& world,
                    Plan& plan) {
    const Workload& load = ahead.load;
    Interest has_work = interest_of(runnables, load);
    for (;;) {
        Layout layout = lay_out(load.cards, has_work, world);
        const Turns turns = choose_turns(runnables, load, layout, set_aside, world);
        if (drop_idle_claims(has_work, runnables, layout, turns)) continue;

        GpuPlacer placer{runnables, ahead, layout, turns, world, plan};
        placer.keep_running_tasks();
        placer.start_and_explain(busy);
        placer.share_out_time();
        GpuClaims claims{ConcurrencyLimits{load, world}, placer.feed()};
        for (std::size_t i = 0; i < runnables.size(); ++i) {
            if (!turns.bookings[i].slice_ids.empty()) claims.limits.add(runnables[i]);
        }
        plan.gpus = std::move(layout.divisions);
        return claims;
    }
}

}  // namespace divvy
