#include "plan/schedule/gpu_scheduler.h"

#include <algorithm>
#include <tuple>

#include "state/rules/accounting.h"

namespace divvy {
namespace {

bool may_use(const RunnableTask& runnable, int card) {
    return runnable.cards.empty() ? runnable.queue->fits[card].is_usable()
                                  : std::ranges::count(runnable.cards, card) > 0;
}

// A task stays where it starts, so it does not start on a card that would make it late while
// another would not.
bool is_too_slow(const RunnableTask& runnable, int card, const Workload& load, Time now) {
    const Queue& queue = *runnable.queue;
    if (!runnable.cards.empty() || queue.fits[card].grade == 0) return false;
    const auto is_in_time = [&](int index) {
        const double pace =
            queue.fits[index].speed / queue.speed * load.cards[index].part.fraction();
        return now + runnable.task->remaining / pace < runnable.task->deadline;
    };
    if (is_in_time(card)) return false;
    for (int other = 0; other < std::ssize(load.cards); ++other) {
        if (queue.fits[other].is_usable() && is_in_time(other)) return true;
    }
    return false;
}

// Where percentages weigh a card's turns, only the work done on that card counts.
ProjectPriorities priorities_on(int card, std::span<const RunnableTask> runnables,
                                const Workload& load, const World& world) {
    std::vector<bool> compete(world.state.projects.size());
    for (const RunnableTask& runnable : runnables) {
        if (runnable.is_ready && may_use(runnable, card)) compete[runnable.queue->project] = true;
    }
    const std::vector<double> parts = parts_of({.card = card}, compete, load.cards, world.state);
    ProjectPriorities priorities;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::map<std::string, double>& work = world.state.projects[i].rec_by_gpu;
        const auto here = work.find(load.cards[card].gpu->id);
        priorities.add(here == work.end() ? 0 : here->second, parts[i]);
    }
    return priorities;
}

// Bays that go by one set of debts.
struct Arena {
    std::vector<int> slice_ids;
    ProjectPriorities priorities;
};

// Books tasks one at a time, always the one with the best claim.
class GpuScheduler {
public:
    GpuScheduler(std::span<const RunnableTask> runnables, const Workload& load,
                 const Layout& layout, const ConcurrencyLimits& limits, const World& world)
        : turns{std::vector<Booking>(runnables.size()), Occupancy{load, layout}, limits,
                std::vector<bool>(layout.slice_refs.size())},
          runnables_{runnables},
          load_{load},
          layout_{layout},
          world_{world},
          lines_(load.apps.size()),
          actual_{load, layout},
          is_in_turn_(layout.slice_refs.size()),
          is_too_full_(layout.slice_refs.size()) {
        for (const RunnableTask& runnable : runnables) {
            if (runnable.is_ready) lines_[runnable.queue->app].push_back(&runnable);
            if (runnable.is_ready && runnable.is_filling_in) fillers_.push_back(&runnable);
            if (!runnable.is_running()) continue;
            for (const int card : runnable.cards) {
                actual_.add(runnable, card);
                if (slice_id_for(runnable, card) >= 0 && runnable.is_in_turn)
                    is_in_turn_[slice_id_for(runnable, card)] = true;
            }
        }
        std::erase_if(lines_, [](const Line& line) { return line.empty(); });
    }

    // Among the tasks down to the `last` tier.
    void suspension(Arena& arena, Tier last) {
        std::vector<std::size_t> heads(lines_.size());
        std::vector<bool> is_shut_out(load_.queues.size());
        while (const RunnableTask* const runnable = take_best(arena, last, heads, is_shut_out)) {
            if (runnable->tier > Tier::in_turn) keep_fillers(arena);
            if (is_booked(*runnable)) continue;
            const std::vector<int> slice_ids = choose_slices(*runnable, arena);
            if (!slice_ids.empty()) {
                book(*runnable, slice_ids, arena);
            } else if (pass_over(*runnable, arena) && !runnable->task->has_begun) {
                is_shut_out[runnable->task->queue] = true;
            }
        }
    }

    Turns turns;

private:
    using Line = std::vector<const RunnableTask*>;

    int slice_id_for(const RunnableTask& runnable, int card) const {
        return layout_.slice_id_of[card][runnable.queue->project];
    }
    bool is_booked(const RunnableTask& runnable) const {
        return !turns.bookings[&runnable - runnables_.data()].slice_ids.empty();
    }
    bool is_for(const RunnableTask& runnable, int slice_id) const {
        const int card = layout_.slice_refs[slice_id].card;
        return slice_id_for(runnable, card) == slice_id && may_use(runnable, card);
    }
    bool is_open(const RunnableTask& runnable, int slice_id) const {
        const int card = layout_.slice_refs[slice_id].card;
        return is_for(runnable, slice_id) &&
               (runnable.is_running() || !runnable.queue->fits[card].pause) &&
               !turns.occupancy.is_closed_to(runnable, slice_id) &&
               !turns.occupancy.refusal(runnable, slice_id);
    }

    const RunnableTask* take_best(const Arena& arena, Tier last, std::vector<std::size_t>& heads,
                                  const std::vector<bool>& is_shut_out) const {
        std::optional<std::pair<RunnableTask::Rank, std::size_t>> best;
        for (std::size_t i = 0; i < lines_.size(); ++i) {
            const Line& line = lines_[i];
            const auto is_out = [&](const RunnableTask& runnable) {
                return is_booked(runnable) ||
                       (!runnable.task->has_begun && is_shut_out[runnable.task->queue]);
            };
            while (heads[i] < line.size() && is_out(*line[heads[i]])) ++heads[i];
            if (heads[i] == line.size() || line[heads[i]]->tier > last) continue;
            const RunnableTask& head = *line[heads[i]];
            const std::pair rank{head.rank(sched_priority_of(head, line.size() - heads[i], arena)),
                                 i};
            if (!best || rank < *best) best = rank;
        }
        return best ? lines_[best->second][heads[best->second]++] : nullptr;
    }

    // A turn that would be spent on a short batch is dearer by as much.
    ProjectPriorities::SchedPriority sched_priority_of(const RunnableTask& head, std::size_t tasks,
                                                       const Arena& arena) const {
        const auto slice_id =
            std::ranges::find_if(arena.slice_ids, [&](int each) { return is_for(head, each); });
        if (slice_id == arena.slice_ids.end()) return {};
        const int card = layout_.slice_refs[*slice_id].card;
        const Fit& fit = head.queue->fits[card];
        const double fill =
            load_.cards[card].mixes()
                ? 1
                : std::min<double>(fit.batch, static_cast<double>(tasks)) / fit.full_batch;
        return arena.priorities.sched_priority(head.queue->project,
                                               work_of_turn(head, *slice_id) / fill);
    }

    double work_of_turn(const RunnableTask& runnable, int slice_id) const {
        const int index = layout_.slice_refs[slice_id].card;
        const Card& card = load_.cards[index];
        const Fit& fit = runnable.queue->fits[index];
        const double share = layout_.slice_of(slice_id).share.fraction();
        Seconds time = world_.preferences.turn_length * share;
        if (card.mixes() || fit.batch == 1) {
            time = std::min(time, std::max(runnable.task->remaining, Seconds{1}));
        }
        return rec_for(
            card.gpu->peak_flops() * time.count() * (card.mixes() ? fit.usage.fraction() : 1),
            world_.config.options.rec_half_life);
    }

    // What other apps' waiting tasks want of a bay.
    struct Rivalry {
        int any = 0;
        int only_choice = 0;
        int best_for_fp64 = 0;
    };

    Rivalry rivalry_for(const RunnableTask& runnable, int slice_id) const {
        Rivalry rivalry;
        for (const Line& line : lines_) {
            const auto next = std::ranges::find_if(
                line, [&](const RunnableTask* each) { return !is_booked(*each); });
            if (next == line.end() || (*next)->queue->app == runnable.queue->app ||
                !is_for(**next, slice_id)) {
                continue;
            }
            const RunnableTask& rival = **next;
            int choices = 0;
            for (int other = 0; other < std::ssize(layout_.slice_refs); ++other) {
                if (is_for(rival, other) && !turns.occupancy.is_closed_to(rival, other)) ++choices;
            }
            ++rivalry.any;
            if (choices <= rival.queue->cards_needed) ++rivalry.only_choice;
            if (rival.queue->needs_fp64 &&
                rival.queue->fits[layout_.slice_refs[slice_id].card].grade == 0) {
                ++rivalry.best_for_fp64;
            }
        }
        return rivalry;
    }

    // Less is better: first a place that nothing has to leave. An app fills one batch before it
    // takes another card, unless no other app wants that.
    auto preference(const RunnableTask& runnable, int slice_id) const {
        const int card = layout_.slice_refs[slice_id].card;
        const bool is_others = actual_.is_closed_to(runnable, slice_id);
        const bool is_free = !is_others && !actual_.refusal(runnable, slice_id);
        const bool opens_a_slice =
            turns.occupancy.holder(slice_id) < 0 || load_.cards[card].mixes();
        const Rivalry rivalry = opens_a_slice ? rivalry_for(runnable, slice_id) : Rivalry{};
        const int grade = runnable.queue->fits[card].grade;
        return std::tuple{
            !is_free,
            is_others,
            !is_free && is_in_turn_[slice_id],
            rivalry.any > 0 && !load_.cards[card].mixes() && !load_.cards[card].is_split(),
            rivalry.only_choice,
            runnable.queue->needs_fp64 ? grade : rivalry.best_for_fp64,
            actual_.usage(slice_id),
            grade,
            slice_id};
    }

    std::vector<int> choose_slices(const RunnableTask& runnable, const Arena& arena) const {
        std::vector<int> slice_ids;
        if (turns.limits.refusal(runnable)) return slice_ids;
        const auto needed = static_cast<std::size_t>(runnable.queue->cards_needed);
        for (int slice_id = 0; slice_id < std::ssize(layout_.slice_refs); ++slice_id) {
            // A task that needs several cards may take them from any arena.
            if (needed == 1 && std::ranges::count(arena.slice_ids, slice_id) == 0) continue;
            if (is_open(runnable, slice_id) &&
                !is_too_slow(runnable, layout_.slice_refs[slice_id].card, load_, world_.now)) {
                slice_ids.push_back(slice_id);
            }
        }
        if (slice_ids.size() <= needed)
            return slice_ids.size() == needed ? slice_ids : std::vector<int>{};
        std::vector<decltype(preference(runnable, 0))> ranked;
        ranked.reserve(slice_ids.size());
        for (const int slice_id : slice_ids) ranked.push_back(preference(runnable, slice_id));
        std::ranges::sort(ranked);
        slice_ids.resize(needed);
        for (std::size_t i = 0; i < needed; ++i) slice_ids[i] = std::get<8>(ranked[i]);
        std::ranges::sort(slice_ids);
        return slice_ids;
    }

    void book(const RunnableTask& runnable, const std::vector<int>& slice_ids, Arena& arena) {
        Booking& booking = turns.bookings[&runnable - runnables_.data()];
        booking.slice_ids = slice_ids;
        turns.limits.add(runnable);
        for (const int slice_id : slice_ids) {
            const int card = layout_.slice_refs[slice_id].card;
            // Double-precision work on a lesser card keeps its claim to the better one.
            const bool makes_do =
                runnable.queue->needs_fp64 && runnable.queue->fits[card].grade > 0;
            if ((turns.occupancy.holder(slice_id) < 0 || load_.cards[card].mixes()) && !makes_do) {
                arena.priorities.expect(runnable.queue->project, work_of_turn(runnable, slice_id));
            }
            booking.is_filler =
                booking.is_filler || (is_too_full_[slice_id] && !runnable.is_in_turn);
            turns.occupancy.add(runnable, card);
            if (!runnable.is_running()) actual_.add(runnable, card);
        }
    }

    void keep_fillers(Arena& arena) {
        for (const RunnableTask* filler : fillers_) {
            const int slice_id = slice_id_for(*filler, filler->cards.front());
            if (slice_id < 0 || !is_too_full_[slice_id] || is_booked(*filler)) continue;
            const std::vector<int> slice_ids = choose_slices(*filler, arena);
            if (!slice_ids.empty()) book(*filler, slice_ids, arena);
        }
    }

    // Says whether the rest of its queue would fare no better.
    bool pass_over(const RunnableTask& runnable, const Arena& arena) {
        const std::optional<Wait> limit = turns.limits.refusal(runnable);
        bool is_alone_in_this = limit && std::holds_alternative<wait::NoMemoryFree>(*limit);
        for (const int slice_id : arena.slice_ids) {
            if (!is_for(runnable, slice_id)) continue;
            const int card = layout_.slice_refs[slice_id].card;
            const bool is_slow = is_too_slow(runnable, card, load_, world_.now);
            is_alone_in_this = is_alone_in_this || is_slow;
            const bool is_next_in_batch = turns.occupancy.holder(slice_id) == runnable.queue->app &&
                                          runnable.tier == Tier::ordinary &&
                                          !load_.cards[card].mixes();
            if (!is_next_in_batch) turns.is_contested[slice_id] = true;
            if (limit || is_slow || runnable.queue->fits[card].pause) continue;
            const std::optional<Wait> full = turns.occupancy.refusal(runnable, slice_id);
            if (runnable.queue->cards_needed > 1
                    ? !full
                    : load_.cards[card].mixes() && full &&
                          std::holds_alternative<wait::SliceFull>(*full)) {
                is_too_full_[slice_id] = true;
            }
        }
        return !is_alone_in_this;
    }

    std::span<const RunnableTask> runnables_;
    const Workload& load_;
    const Layout& layout_;
    const World& world_;
    std::vector<Line> lines_;  // each app's tasks
    Line fillers_;
    Occupancy actual_;               // what runs, and what has been booked besides
    std::vector<bool> is_in_turn_;   // by bay
    std::vector<bool> is_too_full_;  // by bay: it has room, but too little for a better claim
};

std::vector<Arena> arenas_of(std::span<const RunnableTask> runnables, const Workload& load,
                             const Layout& layout, const World& world) {
    std::vector<Arena> arenas;
    Arena by_shares{{}, priorities_of(world.state)};
    for (int slice_id = 0; slice_id < std::ssize(layout.slice_refs); ++slice_id) {
        const int card = layout.slice_refs[slice_id].card;
        if (load.cards[card].is_split() || load.cards[card].asked.is_zero()) {
            by_shares.slice_ids.push_back(slice_id);
        } else {
            arenas.push_back({{slice_id}, priorities_on(card, runnables, load, world)});
        }
    }
    arenas.push_back(std::move(by_shares));
    return arenas;
}

std::optional<Wait> reason_on(int card, const RunnableTask& runnable, const Turns& turns,
                              const Workload& load, const Layout& layout, Time now) {
    const int slice_id = layout.slice_id_of[card][runnable.queue->project];
    if (const std::optional<Wait>& pause = runnable.queue->fits[card].pause) return pause;
    if (slice_id < 0) return wait::NoShare{load.cards[card].gpu->label()};
    if (turns.occupancy.is_closed_to(runnable, slice_id)) {
        return wait::OtherAppsTurn{load.apps[turns.occupancy.holder(slice_id)].name};
    }
    if (std::optional<Wait> full = turns.occupancy.refusal(runnable, slice_id)) return full;
    if (is_too_slow(runnable, card, load, now)) return wait::TooSlow{load.cards[card].gpu->label()};
    return std::nullopt;
}

// The reason that says most is the one that keeps the task from a card with room.
int weight_of(const Wait& reason) {
    if (std::holds_alternative<wait::NoShare>(reason)) return 0;
    if (std::holds_alternative<wait::OtherAppsTurn>(reason)) return 1;
    if (std::holds_alternative<wait::SliceFull>(reason)) return 2;
    return std::holds_alternative<wait::TooSlow>(reason) ? 4 : 3;
}

}  // namespace

// No arena gives away a place under a limit before the running tasks of all have had theirs.
Turns choose_turns(std::span<const RunnableTask> runnables, const Workload& load,
                   const Layout& layout, const ConcurrencyLimits& limits, const World& world) {
    GpuScheduler scheduler{runnables, load, layout, limits, world};
    std::vector<Arena> arenas = arenas_of(runnables, load, layout, world);
    if (arenas.size() > 1) {
        for (Arena& arena : arenas) scheduler.suspension(arena, Tier::in_turn);
    }
    for (Arena& arena : arenas) scheduler.suspension(arena, Tier::ordinary);
    return std::move(scheduler.turns);
}

Wait reason_for(const RunnableTask& runnable, const Turns& turns, const Workload& load,
                const Layout& layout, Time now) {
    if (std::optional<Wait> limit = turns.limits.refusal(runnable)) return *limit;
    std::optional<Wait> best;
    for (int card = 0; card < std::ssize(load.cards); ++card) {
        if (!may_use(runnable, card)) continue;
        const std::optional<Wait> reason = reason_on(card, runnable, turns, load, layout, now);
        if (reason && (!best || weight_of(*reason) > weight_of(*best))) best = reason;
    }
    Wait reason = best.value_or(wait::SliceFull{});
    const bool has_alternative =
        std::ranges::count_if(runnable.queue->fits, &Fit::is_usable) > std::ssize(runnable.cards);
    if (!runnable.cards.empty() && has_alternative &&
        (weight_of(reason) == 1 || weight_of(reason) == 2)) {
        return wait::OwnGpuBusy{load.cards[runnable.cards.front()].gpu->label()};
    }
    return reason;
}

}  // namespace divvy
