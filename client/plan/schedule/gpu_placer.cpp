#include "plan/schedule/gpu_placer.h"

#include <algorithm>
#include <map>

#include "plan/schedule/gpu_assignment.h"
#include "plan/schedule/gpu_scheduler.h"
#include "state/gpu/suspects.h"

namespace divvy {
namespace {

using Interest = std::vector<std::vector<bool>>;  // by card and then by project

Interest interest_of(std::span<const RunnableTask> jobs, const Workload& load) {
    Interest has_work(load.cards.size(), std::vector<bool>(load.tasks.size()));
    for (int card = 0; card < std::ssize(load.cards); ++card) {
        if (!load.cards[card].is_split()) continue;
        for (const RunnableTask& job : jobs) {
            const bool may_come =
                job.cards.empty() ? job.queue->fits[card].is_usable() : job.cards.front() == card;
            if (job.is_ready && may_come) has_work[card][job.queue->project] = true;
        }
    }
    return has_work;
}

// No memory is kept free for a task that would not fit beside one of each other project, unless its
// app has to be measured alone.
bool is_worth_room(const Fit& fit, int card, std::span<const RunnableTask> jobs,
                   const Workload& load, const Layout& layout, const Turns& turns) {
    std::map<int, Bytes> largest;
    for (const RunnableTask& job : jobs) {
        const std::vector<int>& slice_ids = turns.bookings[&job - jobs.data()].slice_ids;
        if (slice_ids.empty() || layout.card_of(slice_ids.front()) != card) continue;
        Bytes& known = largest[job.queue->project];
        known = std::max(known, job.queue->fits[card].memory);
    }
    Bytes all = fit.memory;
    for (const auto& [project, memory] : largest) all += memory;
    for (const auto& [place, memory] : layout.memory_awaited)
        all += place.first == card && !largest.contains(place.second) ? memory : Bytes{};
    return fit.is_unmeasured || all <= load.cards[card].memory_for_tasks();
}

// On a split card, each project's first task has a claim to video memory before any other's second.
// Returns whether one was found that lacks it.
bool note_awaited_memory(std::span<const RunnableTask> jobs, const Workload& load, Layout& layout,
                         const Turns& turns) {
    const std::size_t known = layout.memory_awaited.size();
    for (const RunnableTask& job : jobs) {
        if (!job.is_ready || !turns.bookings[&job - jobs.data()].slice_ids.empty()) continue;
        for (int card = 0; card < std::ssize(load.cards); ++card) {
            const Fit& fit = job.queue->fits[card];
            const int slice_id = layout.slice_id_of[card][job.queue->project];
            if (!load.cards[card].is_split() || slice_id < 0 ||
                turns.occupancy.holder(slice_id) >= 0 || !fit.is_usable() || fit.pause ||
                (!job.cards.empty() && job.cards.front() != card) || turns.limits.refusal(job) ||
                fit.memory > load.cards[card].memory_for_tasks())
                continue;
            const std::optional<Wait> refusal = turns.occupancy.refusal(job, slice_id);
            if (refusal && std::holds_alternative<wait::NoGpuMemoryFree>(*refusal))
                layout.memory_awaited.try_emplace(
                    {card, job.queue->project},
                    is_worth_room(fit, card, jobs, load, layout, turns) ? fit.memory : Bytes{});
        }
    }
    return layout.memory_awaited.size() > known;
}

// A project whose tasks all go elsewhere, or wait under a limit, must not keep a slice from the
// others. Returns whether such a claim was dropped.
bool drop_idle_claims(Interest& has_work, std::span<const RunnableTask> jobs, const Layout& layout,
                      const Turns& turns) {
    bool has_dropped = false;
    for (int card = 0; card < std::ssize(has_work); ++card) {
        for (int project = 0; project < std::ssize(has_work[card]); ++project) {
            const int slice_id = layout.slice_id_of[card][project];
            if (!has_work[card][project] || slice_id < 0 || turns.occupancy.holder(slice_id) >= 0)
                continue;
            const auto runs_here = [&](const RunnableTask& job) {
                return job.is_ready && job.is_running() && job.queue->project == project &&
                       job.cards.front() == card;
            };
            if (std::ranges::any_of(jobs, runs_here)) continue;
            has_work[card][project] = false;
            has_dropped = true;
        }
    }
    return has_dropped;
}

class GpuPlacer {
public:
    GpuPlacer(std::span<const RunnableTask> jobs, const Forecast& ahead, const Layout& layout,
              const Turns& turns, const World& world, Plan& plan)
        : jobs_{jobs},
          ahead_{ahead},
          cards_{ahead.load.cards},
          layout_{layout},
          turns_{turns},
          world_{world},
          plan_{plan},
          turn_began_(layout.size()) {}

    // Tasks that should keep running are counted first, so that a lowered limit stops the others.
    void keep_running_tasks() {
        Occupancy kept{ahead_.load, layout_};
        ConcurrencyLimits limits{ahead_.load, world_};
        for (const bool booked : {true, false}) {
            for (const RunnableTask& job : jobs_) {
                if (!job.is_ready || !job.is_running() || is_booked(job) != booked) continue;
                const std::vector<int> slice_ids = own_slices(job);
                if (slice_ids.empty() || (!booked && must_stop(job, slice_ids, kept, limits)))
                    continue;
                for (const int card : job.cards) kept.add(job, card);
                limits.add(job);
                place(job, slice_ids);
            }
        }
    }

    void start_and_explain(ConcurrencyLimits& busy) {
        Occupancy present{ahead_.load, layout_};
        for (const RunnableTask& job : jobs_) {
            for (int card = 0; job.is_busy && card < std::ssize(cards_); ++card) {
                if (job.placement().assignment->is_on(cards_[card].gpu->id)) present.add(job, card);
            }
        }
        std::vector<bool> is_explained(ahead_.load.queues.size());
        for (const RunnableTask& job : jobs_) {
            if (std::ranges::count(placed_, &job, &Placed::job) > 0) continue;
            if (job.task->run != nullptr && (!job.is_ready || is_booked(job))) {
                note_wait(job, wait::Stopping{}, true, world_, plan_);
            } else if (is_booked(job)) {
                start(job, present, busy);
            } else if (job.is_ready && (job.task->has_begun || !is_explained[job.task->queue])) {
                note_wait(job, reason_for(job, turns_, ahead_.load, layout_, world_.now), false,
                          world_, plan_);
                if (!job.task->has_begun) is_explained[job.task->queue] = true;
            }
        }
    }

    void share_out_time() {
        for (int slice_id = 0; slice_id < layout_.size(); ++slice_id) {
            std::vector<GpuAssignment*> assignments;
            for (const Placed& each : placed_) {
                if (each.slice_id == slice_id)
                    assignments.push_back(&*plan_.placements[each.placement].assignment);
            }
            budget_time(assignments, layout_.slice_of(slice_id).share,
                        *cards_[layout_.card_of(slice_id)].gpu);
        }
    }

    // Between two turns the CPUs are kept for the tasks that are about to start.
    FeederCpus feed() const {
        FeederCpus placed;
        FeederCpus booked;
        const Topology& topology = world_.state.host.topology;
        for (const Placed& each : placed_) placed.add(each.job->queue->cpus, topology);
        for (const RunnableTask& job : jobs_) {
            if (is_booked(job)) booked.add(job.queue->cpus, topology);
        }
        const bool is_draining = std::ranges::any_of(plan_.placements, &Placement::leaving);
        if (is_draining) return placed;
        return {std::max(placed.cpus, booked.cpus), std::max(placed.cores, booked.cores)};
    }

private:
    struct Placed {
        const RunnableTask* job = nullptr;
        int slice_id = 0;
        std::size_t placement = 0;
    };

    const Booking& booking_of(const RunnableTask& job) const {
        return turns_.bookings[&job - jobs_.data()];
    }
    bool is_booked(const RunnableTask& job) const { return !booking_of(job).slice_ids.empty(); }

    // Empty if its project has no share of one of its cards.
    std::vector<int> own_slices(const RunnableTask& job) const {
        std::vector<int> slice_ids;
        for (const int card : job.cards)
            slice_ids.push_back(layout_.slice_id_of[card][job.queue->project]);
        return std::ranges::count(slice_ids, -1) > 0 ? std::vector<int>{} : slice_ids;
    }

    // A preempted task runs on to its next checkpoint, unless it is over a limit and has little to
    // lose, or memory is short, or waiting would lose more work than it saves.
    bool must_stop(const RunnableTask& job, const std::vector<int>& slice_ids,
                   const Occupancy& kept, const ConcurrencyLimits& limits) {
        const Seconds little = 2 * std::max(world_.preferences.checkpoint_interval, Seconds{60});
        const Seconds unsaved = job.task->task->progress()->unsaved();
        const int slice_id = slice_ids.front();
        const bool is_over_limit = limits.refusal(job) || (!kept.is_closed_to(job, slice_id) &&
                                                           kept.refusal(job, slice_id));
        if (!limits.has_memory_for(job) || (is_over_limit && unsaved <= little)) return true;
        // A suspended task would not reach its checkpoint, so only this frees its video memory.
        if (cards_[layout_.card_of(slice_id)].is_short_of_memory() && kept.refusal(job, slice_id))
            return true;
        if (job.is_pressing()) return false;
        for (const RunnableTask& rival : jobs_) {
            const std::vector<int>& wanted = booking_of(rival).slice_ids;
            if (!rival.is_pressing() || rival.is_running() ||
                std::ranges::find_first_of(wanted, slice_ids) == wanted.end()) {
                continue;
            }
            const Flow& flow = ahead_.flows[rival.task->queue];
            if (unsaved > std::max(little, flow.pressed_work)) continue;
            if (world_.now >= flow.last_call - little) return true;
            expire_by(plan_, flow.last_call - little);
        }
        return false;
    }

    // Whether a process must leave the slice's units before the task may start. A neighbour that
    // shares the same units in time is no obstacle.
    bool is_obstructed(const RunnableTask& job, int slice_id) const {
        const int index = layout_.card_of(slice_id);
        const Slice& slice = layout_.slice_of(slice_id);
        const std::vector<Slice>& slices = layout_.divisions[index].slices;
        return std::ranges::any_of(world_.runs, [&](const Run& run) {
            const std::optional<GpuAssignment>& assignment = run.placement.assignment;
            if (!assignment || !assignment->is_on(cards_[index].gpu->id)) return false;
            if (!assignment->other_gpu_ids.empty() || job.queue->cards_needed > 1) return true;
            const Lane& lane = assignment->lane;
            const auto home = std::ranges::find_if(slices, [&](const Slice& each) {
                return each.owner.empty() || each.owner == run.placement.task.project_url;
            });
            if (home != slices.end() && &*home == &slice) {
                return lane.units != slice.units ||
                       (!cards_[index].mixes() && lane.app != ahead_.load.apps[job.queue->app].key);
            }
            return lane.units.overlaps(slice.units) &&
                   (home == slices.end() || lane.units != home->units);
        });
    }

    // Another task that is being retried alone on the slice's card, or null.
    const RunnableTask* task_running_alone(const RunnableTask& job, int slice_id) const {
        if (world_.state.retries.tasks.empty()) return nullptr;
        const auto alone = std::ranges::find_if(jobs_, [&](const RunnableTask& other) {
            return is_booked(other) &&
                   layout_.card_of(booking_of(other).slice_ids.front()) ==
                       layout_.card_of(slice_id) &&
                   runs_alone(world_.state, id_of(other, world_));
        });
        return alone == jobs_.end() || &*alone == &job ? nullptr : &*alone;
    }

    // An app's first task on a card is measured before the next one joins it.
    bool is_measuring(int card) const {
        return std::ranges::any_of(placed_, [&](const Placed& each) {
            return layout_.card_of(each.slice_id) == card &&
                   each.job->queue->fits[card].is_unmeasured;
        });
    }

    void start(const RunnableTask& job, Occupancy& present, ConcurrencyLimits& busy) {
        const std::vector<int>& slice_ids = booking_of(job).slice_ids;
        if (const RunnableTask* const alone = task_running_alone(job, slice_ids.front())) {
            // That task's progress ends its time alone, and raises no event, so it is polled.
            expire_by(plan_, world_.now + Seconds{5});
            return note_wait(job, wait::OtherRunsAlone{alone->task->task->name}, true, world_,
                             plan_);
        }
        if (const int card = layout_.card_of(slice_ids.front()); is_measuring(card)) {
            return note_wait(job, wait::MeasuringMemory{cards_[card].gpu->label()}, true, world_,
                             plan_);
        }
        const auto is_taken = [&](int slice_id) {
            return present.refusal(job, slice_id) || is_obstructed(job, slice_id);
        };
        if (busy.refusal(job) || std::ranges::any_of(slice_ids, is_taken)) {
            const bool is_draining = std::ranges::any_of(placed_, [&](const Placed& each) {
                return plan_.placements[each.placement].leaving &&
                       std::ranges::count(slice_ids, each.slice_id) > 0;
            });
            return note_wait(job, is_draining ? Wait{wait::TurnEnding{}} : wait::UnitsNotVacated{},
                             true, world_, plan_);
        }
        for (const int slice_id : slice_ids) present.add(job, layout_.card_of(slice_id));
        busy.add(job);
        place(job, slice_ids);
    }

    void place(const RunnableTask& job, const std::vector<int>& slice_ids) {
        const int slice_id = slice_ids.front();
        const Card& card = cards_[layout_.card_of(slice_id)];
        const bool is_contested = is_booked(job) && turns_.is_contested[slice_id];
        Placement placement = placement_for(job, is_contested, world_);
        GpuAssignment& assignment = placement.assignment.emplace(
            assignment_in(job, slice_ids, layout_, ahead_.load, world_));
        placement.cpu_count = job.queue->cpus;
        placement.is_filler =
            is_booked(job) ? booking_of(job).is_filler : job.placement().is_filler;
        if (job.is_running()) {
            const bool differs =
                keep_as_started(assignment, *job.placement().assignment, *card.gpu);
            placement.leaving = differs || !is_booked(job);
        }
        // The tasks of a batch share one turn, which began with the first of them.
        if (is_booked(job) && !card.mixes()) {
            placement.since = turn_began_[slice_id].value_or(placement.since);
            turn_began_[slice_id] = placement.since;
        }
        if (is_contested) expire_by(plan_, placement.since + world_.preferences.turn_length);
        placed_.push_back({&job, slice_id, plan_.placements.size()});
        plan_.placements.push_back(std::move(placement));
    }

    std::span<const RunnableTask> jobs_;
    const Forecast& ahead_;
    std::span<const Card> cards_;
    const Layout& layout_;
    const Turns& turns_;
    const World& world_;
    Plan& plan_;
    std::vector<Placed> placed_;
    std::vector<std::optional<Time>> turn_began_;  // by slice
};

}  // namespace

GpuClaims plan_gpus(std::span<const RunnableTask> jobs, const Forecast& ahead,
                    const ConcurrencyLimits& set_aside, ConcurrencyLimits& busy, const World& world,
                    Plan& plan) {
    const Workload& load = ahead.load;
    Interest has_work = interest_of(jobs, load);
    for (Layout layout;;) {
        Layout next = lay_out(load.cards, has_work, world);
        next.memory_awaited = std::move(layout.memory_awaited);
        layout = std::move(next);
        const Turns turns = choose_turns(jobs, load, layout, set_aside, world);
        if (note_awaited_memory(jobs, load, layout, turns) ||
            drop_idle_claims(has_work, jobs, layout, turns))
            continue;

        GpuPlacer placer{jobs, ahead, layout, turns, world, plan};
        placer.keep_running_tasks();
        placer.start_and_explain(busy);
        placer.share_out_time();
        GpuClaims claims{ConcurrencyLimits{load, world}, placer.feed()};
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            if (!turns.bookings[i].slice_ids.empty()) claims.limits.add(jobs[i]);
        }
        plan.gpus = std::move(layout.divisions);
        return claims;
    }
}

}  // namespace divvy
