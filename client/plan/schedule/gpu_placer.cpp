#include "plan/schedule/gpu_placer.h"

#include <algorithm>

#include "plan/schedule/gpu_assignment.h"
#include "state/gpu/suspects.h"
#include "plan/schedule/gpu_scheduler.h"

namespace divvy {
namespace {

using Interest = std::vector<std::vector<bool>>;  // by card and then by project

Interest interest_of(std::span<const Entry> entries, const Workload& load) {
    Interest has_work(load.cards.size(), std::vector<bool>(load.tasks.size()));
    for (int card = 0; card < std::ssize(load.cards); ++card) {
        if (!load.cards[card].is_split()) continue;
        for (const Entry& entry : entries) {
            const bool may_come = entry.cards.empty() ? entry.queue->fits[card].is_usable()
                                                      : entry.cards.front() == card;
            if (entry.is_ready && may_come) has_work[card][entry.queue->project] = true;
        }
    }
    return has_work;
}

// A project whose tasks all go elsewhere, or wait under a limit, must not keep a slice from the
// others. Says whether there was one.
bool drop_idle_claims(Interest& has_work, std::span<const Entry> entries, const Layout& layout,
                      const Turns& turns) {
    bool has_dropped = false;
    for (int card = 0; card < std::ssize(has_work); ++card) {
        for (int project = 0; project < std::ssize(has_work[card]); ++project) {
            const int bay = layout.bay_of[card][project];
            if (!has_work[card][project] || bay < 0 || turns.occupancy.holder(bay) >= 0) continue;
            const auto runs_here = [&](const Entry& entry) {
                return entry.is_ready && entry.is_running() && entry.queue->project == project &&
                       entry.cards.front() == card;
            };
            if (std::ranges::any_of(entries, runs_here)) continue;
            has_work[card][project] = false;
            has_dropped = true;
        }
    }
    return has_dropped;
}

class Seating {
public:
    Seating(std::span<const Entry> entries, const Forecast& ahead, const Layout& layout,
            const Turns& turns, const World& world, Plan& plan)
        : entries_{entries},
          ahead_{ahead},
          cards_{ahead.load.cards},
          layout_{layout},
          turns_{turns},
          world_{world},
          plan_{plan},
          turn_began_(layout.bays.size()) {}

    // Those that should go on come first, so that a lowered limit falls on the others.
    void keep_running_tasks() {
        Occupancy kept{ahead_.load, layout_};
        Ledger ledger{ahead_.load, world_};
        for (const bool booked : {true, false}) {
            for (const Entry& entry : entries_) {
                if (!entry.is_ready || !entry.is_running() || is_booked(entry) != booked) continue;
                const std::vector<int> bays = own_bays(entry);
                if (bays.empty() || (!booked && must_stop(entry, bays, kept, ledger))) continue;
                for (const int card : entry.cards) kept.add(entry, card);
                ledger.add(entry);
                place(entry, bays);
            }
        }
    }

    void start_and_explain(Ledger& busy) {
        Occupancy present{ahead_.load, layout_};
        for (const Entry& entry : entries_) {
            for (int card = 0; entry.is_busy && card < std::ssize(cards_); ++card) {
                if (entry.task->run->placement.seat->is_on(cards_[card].gpu->id))
                    present.add(entry, card);
            }
        }
        std::vector<bool> is_explained(ahead_.load.queues.size());
        for (const Entry& entry : entries_) {
            if (std::ranges::count(placed_, &entry, &Placed::entry) > 0) continue;
            if (entry.task->run != nullptr && (!entry.is_ready || is_booked(entry))) {
                note_wait(entry, wait::Stopping{}, true, world_, plan_);
            } else if (is_booked(entry)) {
                start(entry, present, busy);
            } else if (entry.is_ready &&
                       (entry.task->has_begun || !is_explained[entry.task->queue])) {
                note_wait(entry, reason_for(entry, turns_, ahead_.load, layout_, world_.now), false,
                          world_, plan_);
                if (!entry.task->has_begun) is_explained[entry.task->queue] = true;
            }
        }
    }

    void share_out_time() {
        for (int bay = 0; bay < std::ssize(layout_.bays); ++bay) {
            std::vector<GpuSeat*> seats;
            for (const Placed& each : placed_) {
                if (each.bay == bay) seats.push_back(&*plan_.placements[each.placement].seat);
            }
            budget_time(seats, layout_.slice_of(bay).share, *cards_[layout_.bays[bay].card].gpu);
        }
    }

    // Between two turns the CPUs are kept for the tasks that are about to start.
    Feed feed() const {
        Feed placed;
        Feed booked;
        const Topology& topology = world_.state.host.topology;
        for (const Placed& each : placed_) placed.add(each.entry->queue->cpus, topology);
        for (const Entry& entry : entries_) {
            if (is_booked(entry)) booked.add(entry.queue->cpus, topology);
        }
        const bool is_draining = std::ranges::any_of(plan_.placements, &Placement::leaving);
        if (is_draining) return placed;
        return {std::max(placed.cpus, booked.cpus), std::max(placed.cores, booked.cores)};
    }

private:
    struct Placed {
        const Entry* entry = nullptr;
        int bay = 0;
        std::size_t placement = 0;
    };

    const Booking& booking_of(const Entry& entry) const {
        return turns_.bookings[&entry - entries_.data()];
    }
    bool is_booked(const Entry& entry) const { return !booking_of(entry).bays.empty(); }

    // Empty if its project has no share of one of its cards.
    std::vector<int> own_bays(const Entry& entry) const {
        std::vector<int> bays;
        for (const int card : entry.cards)
            bays.push_back(layout_.bay_of[card][entry.queue->project]);
        return std::ranges::count(bays, -1) > 0 ? std::vector<int>{} : bays;
    }

    // A task that has lost its place leaves at its next checkpoint, unless it is over a limit and
    // has little to lose, or memory is short, or waiting would lose more work than it saves.
    bool must_stop(const Entry& entry, const std::vector<int>& bays, const Occupancy& kept,
                   const Ledger& ledger) {
        const Seconds little = 2 * std::max(world_.preferences.checkpoint_interval, Seconds{60});
        const Seconds unsaved = entry.task->task->progress->unsaved();
        const int bay = bays.front();
        const bool is_over_limit =
            ledger.refusal(entry) || (!kept.is_closed_to(entry, bay) && kept.refusal(entry, bay));
        if (!ledger.has_memory_for(entry) || (is_over_limit && unsaved <= little)) return true;
        if (entry.is_pressing()) return false;
        for (const Entry& rival : entries_) {
            const std::vector<int>& wanted = booking_of(rival).bays;
            if (!rival.is_pressing() || rival.is_running() ||
                std::ranges::find_first_of(wanted, bays) == wanted.end()) {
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
    bool is_obstructed(const Entry& entry, int bay) const {
        const int index = layout_.bays[bay].card;
        const Slice& slice = layout_.slice_of(bay);
        const std::vector<Slice>& slices = layout_.divisions[index].slices;
        return std::ranges::any_of(world_.runs, [&](const Run& run) {
            const std::optional<GpuSeat>& seat = run.placement.seat;
            if (!seat || !seat->is_on(cards_[index].gpu->id)) return false;
            if (!seat->other_gpu_ids.empty() || entry.queue->cards_needed > 1) return true;
            const Lane& lane = seat->lane;
            const auto home = std::ranges::find_if(slices, [&](const Slice& each) {
                return each.owner.empty() || each.owner == run.placement.task.project_url;
            });
            if (home != slices.end() && &*home == &slice) {
                return lane.units != slice.units ||
                       (!cards_[index].mixes() &&
                        lane.app != ahead_.load.apps[entry.queue->app].key);
            }
            return lane.units.overlaps(slice.units) &&
                   (home == slices.end() || lane.units != home->units);
        });
    }

    // Another task that is to have the card of that bay to itself, or null.
    const Entry* one_alone(const Entry& entry, int bay) const {
        if (world_.state.retries.tasks.empty()) return nullptr;
        const auto alone = std::ranges::find_if(entries_, [&](const Entry& other) {
            const Project& project = world_.state.projects[other.queue->project];
            return is_booked(other) &&
                   layout_.bays[booking_of(other).bays.front()].card == layout_.bays[bay].card &&
                   runs_alone(world_.state, project.id_of(*other.task->task));
        });
        return alone == entries_.end() || &*alone == &entry ? nullptr : &*alone;
    }

    void start(const Entry& entry, Occupancy& present, Ledger& busy) {
        const std::vector<int>& bays = booking_of(entry).bays;
        if (const Entry* const alone = one_alone(entry, bays.front())) {
            // Its time alone ends by its progress, which raises no event.
            plan_.valid_until = std::min(plan_.valid_until, world_.now + Seconds{5});
            return note_wait(entry, wait::OtherRunsAlone{alone->task->task->name}, true, world_,
                             plan_);
        }
        const auto is_taken = [&](int bay) {
            return present.refusal(entry, bay) || is_obstructed(entry, bay);
        };
        if (busy.refusal(entry) || std::ranges::any_of(bays, is_taken)) {
            const bool is_draining = std::ranges::any_of(placed_, [&](const Placed& each) {
                return plan_.placements[each.placement].leaving &&
                       std::ranges::count(bays, each.bay) > 0;
            });
            return note_wait(entry,
                             is_draining ? Wait{wait::TurnEnding{}} : wait::UnitsNotVacated{}, true,
                             world_, plan_);
        }
        for (const int bay : bays) present.add(entry, layout_.bays[bay].card);
        busy.add(entry);
        place(entry, bays);
    }

    void place(const Entry& entry, const std::vector<int>& bays) {
        const int bay = bays.front();
        const Card& card = cards_[layout_.bays[bay].card];
        const bool is_contested = is_booked(entry) && turns_.is_contested[bay];
        Placement placement = placement_for(entry, is_contested, world_);
        GpuSeat& seat = placement.seat.emplace(seat_in(entry, bays, layout_, ahead_.load, world_));
        placement.cpu_count = entry.queue->cpus;
        placement.is_filler =
            is_booked(entry) ? booking_of(entry).is_filler : entry.task->run->placement.is_filler;
        if (entry.is_running()) {
            const bool differs = keep_as_started(seat, *entry.task->run->placement.seat, *card.gpu);
            placement.leaving = differs || !is_booked(entry);
        }
        // A batch has one turn, which its first task began.
        if (is_booked(entry) && !card.mixes()) {
            placement.since = turn_began_[bay].value_or(placement.since);
            turn_began_[bay] = placement.since;
        }
        if (is_contested) {
            plan_.valid_until =
                std::min(plan_.valid_until, placement.since + world_.preferences.turn_length);
        }
        placed_.push_back({&entry, bay, plan_.placements.size()});
        plan_.placements.push_back(std::move(placement));
    }

    std::span<const Entry> entries_;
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

GpuClaims plan_gpus(std::span<const Entry> entries, const Forecast& ahead, const Ledger& set_aside,
                    Ledger& busy, const World& world, Plan& plan) {
    const Workload& load = ahead.load;
    Interest has_work = interest_of(entries, load);
    for (;;) {
        Layout layout = lay_out(load.cards, has_work, world);
        const Turns turns = choose_turns(entries, load, layout, set_aside, world);
        if (drop_idle_claims(has_work, entries, layout, turns)) continue;

        Seating seating{entries, ahead, layout, turns, world, plan};
        seating.keep_running_tasks();
        seating.start_and_explain(busy);
        seating.share_out_time();
        GpuClaims claims{Ledger{load, world}, seating.feed()};
        for (std::size_t i = 0; i < entries.size(); ++i) {
            if (!turns.bookings[i].bays.empty()) claims.ledger.add(entries[i]);
        }
        plan.gpus = std::move(layout.divisions);
        return claims;
    }
}

}  // namespace divvy
