#include "plan/schedule/gpu_scheduler.h"

#include <algorithm>
#include <tuple>

#include "state/accounting.h"

namespace divvy {
namespace {

bool may_use(const Entry& entry, int card) {
    return entry.cards.empty() ? entry.queue->fits[card].is_usable()
                               : std::ranges::count(entry.cards, card) > 0;
}

// A task stays where it starts, so it does not start on a card that would make it late while
// another would not.
bool is_too_slow(const Entry& entry, int card, const Workload& load, Time now) {
    const Queue& queue = *entry.queue;
    if (!entry.cards.empty() || queue.fits[card].grade == 0) return false;
    const auto is_in_time = [&](int index) {
        const double pace =
            queue.fits[index].speed / queue.speed * load.cards[index].part.fraction();
        return now + entry.task->remaining / pace < entry.task->deadline;
    };
    if (is_in_time(card)) return false;
    for (int other = 0; other < std::ssize(load.cards); ++other) {
        if (queue.fits[other].is_usable() && is_in_time(other)) return true;
    }
    return false;
}

// Where percentages weigh a card's turns, only the work done on that card counts.
Debts debts_on(int card, std::span<const Entry> entries, const Workload& load, const World& world) {
    std::vector<bool> compete(world.state.projects.size());
    for (const Entry& entry : entries) {
        if (entry.is_ready && may_use(entry, card)) compete[entry.queue->project] = true;
    }
    const std::vector<double> parts = parts_of({.card = card}, compete, load.cards, world.state);
    Debts debts;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::map<std::string, double>& work = world.state.projects[i].recent_work_by_gpu;
        const auto here = work.find(load.cards[card].gpu->id);
        debts.add(here == work.end() ? 0 : here->second, parts[i]);
    }
    return debts;
}

// Bays that go by one set of debts.
struct Arena {
    std::vector<int> bays;
    Debts debts;
};

// Books tasks one at a time, always the one with the best claim.
class Contest {
public:
    Contest(std::span<const Entry> entries, const Workload& load, const Layout& layout,
            const Ledger& ledger, const World& world)
        : turns{std::vector<Booking>(entries.size()), Occupancy{load, layout}, ledger,
                std::vector<bool>(layout.bays.size())},
          entries_{entries},
          load_{load},
          layout_{layout},
          world_{world},
          lines_(load.apps.size()),
          actual_{load, layout},
          is_in_turn_(layout.bays.size()),
          is_too_full_(layout.bays.size()) {
        for (const Entry& entry : entries) {
            if (entry.is_ready) lines_[entry.queue->app].push_back(&entry);
            if (entry.is_ready && entry.is_filling_in) fillers_.push_back(&entry);
            if (!entry.is_running()) continue;
            for (const int card : entry.cards) {
                actual_.add(entry, card);
                if (bay_for(entry, card) >= 0 && entry.is_in_turn)
                    is_in_turn_[bay_for(entry, card)] = true;
            }
        }
        std::erase_if(lines_, [](const Line& line) { return line.empty(); });
    }

    // Among the tasks down to the `last` tier.
    void hold(Arena& arena, Tier last) {
        std::vector<std::size_t> heads(lines_.size());
        std::vector<bool> is_shut_out(load_.queues.size());
        while (const Entry* const entry = take_best(arena, last, heads, is_shut_out)) {
            if (entry->tier > Tier::in_turn) keep_fillers(arena);
            if (is_booked(*entry)) continue;
            const std::vector<int> bays = choose_bays(*entry, arena);
            if (!bays.empty()) {
                book(*entry, bays, arena);
            } else if (pass_over(*entry, arena) && !entry->task->has_begun) {
                is_shut_out[entry->task->queue] = true;
            }
        }
    }

    Turns turns;

private:
    using Line = std::vector<const Entry*>;

    int bay_for(const Entry& entry, int card) const {
        return layout_.bay_of[card][entry.queue->project];
    }
    bool is_booked(const Entry& entry) const {
        return !turns.bookings[&entry - entries_.data()].bays.empty();
    }
    bool is_for(const Entry& entry, int bay) const {
        const int card = layout_.bays[bay].card;
        return bay_for(entry, card) == bay && may_use(entry, card);
    }
    bool is_open(const Entry& entry, int bay) const {
        const int card = layout_.bays[bay].card;
        return is_for(entry, bay) && (entry.is_running() || !entry.queue->fits[card].pause) &&
               !turns.occupancy.is_closed_to(entry, bay) && !turns.occupancy.refusal(entry, bay);
    }

    const Entry* take_best(const Arena& arena, Tier last, std::vector<std::size_t>& heads,
                           const std::vector<bool>& is_shut_out) const {
        std::optional<std::pair<Entry::Rank, std::size_t>> best;
        for (std::size_t i = 0; i < lines_.size(); ++i) {
            const Line& line = lines_[i];
            const auto is_out = [&](const Entry& entry) {
                return is_booked(entry) ||
                       (!entry.task->has_begun && is_shut_out[entry.task->queue]);
            };
            while (heads[i] < line.size() && is_out(*line[heads[i]])) ++heads[i];
            if (heads[i] == line.size() || line[heads[i]]->tier > last) continue;
            const Entry& head = *line[heads[i]];
            const std::pair rank{head.rank(standing_of(head, line.size() - heads[i], arena)), i};
            if (!best || rank < *best) best = rank;
        }
        return best ? lines_[best->second][heads[best->second]++] : nullptr;
    }

    // A turn that would be spent on a short batch is dearer by as much.
    Debts::Standing standing_of(const Entry& head, std::size_t tasks, const Arena& arena) const {
        const auto bay =
            std::ranges::find_if(arena.bays, [&](int each) { return is_for(head, each); });
        if (bay == arena.bays.end()) return {};
        const int card = layout_.bays[*bay].card;
        const Fit& fit = head.queue->fits[card];
        const double fill =
            load_.cards[card].mixes()
                ? 1
                : std::min<double>(fit.batch, static_cast<double>(tasks)) / fit.full_batch;
        return arena.debts.standing(head.queue->project, work_of_turn(head, *bay) / fill);
    }

    double work_of_turn(const Entry& entry, int bay) const {
        const int index = layout_.bays[bay].card;
        const Card& card = load_.cards[index];
        const Fit& fit = entry.queue->fits[index];
        const double share = layout_.slice_of(bay).share.fraction();
        Seconds time = world_.preferences.turn_length * share;
        if (card.mixes() || fit.batch == 1) {
            time = std::min(time, std::max(entry.task->remaining, Seconds{1}));
        }
        return recent_work_for(
            card.gpu->peak_flops() * time.count() * (card.mixes() ? fit.usage.fraction() : 1),
            world_.config.options.work_half_life);
    }

    // What other apps' waiting tasks want of a bay.
    struct Rivalry {
        int any = 0;
        int only_choice = 0;
        int best_for_fp64 = 0;
    };

    Rivalry rivalry_for(const Entry& entry, int bay) const {
        Rivalry rivalry;
        for (const Line& line : lines_) {
            const auto next =
                std::ranges::find_if(line, [&](const Entry* each) { return !is_booked(*each); });
            if (next == line.end() || (*next)->queue->app == entry.queue->app ||
                !is_for(**next, bay)) {
                continue;
            }
            const Entry& rival = **next;
            int choices = 0;
            for (int other = 0; other < std::ssize(layout_.bays); ++other) {
                if (is_for(rival, other) && !turns.occupancy.is_closed_to(rival, other)) ++choices;
            }
            ++rivalry.any;
            if (choices <= rival.queue->cards_needed) ++rivalry.only_choice;
            if (rival.queue->needs_fp64 && rival.queue->fits[layout_.bays[bay].card].grade == 0) {
                ++rivalry.best_for_fp64;
            }
        }
        return rivalry;
    }

    // Less is better: first a place that nothing has to leave. An app fills one batch before it
    // takes another card, unless no other app wants that.
    auto preference(const Entry& entry, int bay) const {
        const int card = layout_.bays[bay].card;
        const bool is_others = actual_.is_closed_to(entry, bay);
        const bool is_free = !is_others && !actual_.refusal(entry, bay);
        const bool opens_a_bay = turns.occupancy.holder(bay) < 0 || load_.cards[card].mixes();
        const Rivalry rivalry = opens_a_bay ? rivalry_for(entry, bay) : Rivalry{};
        const int grade = entry.queue->fits[card].grade;
        return std::tuple{
            !is_free,
            is_others,
            !is_free && is_in_turn_[bay],
            rivalry.any > 0 && !load_.cards[card].mixes() && !load_.cards[card].is_split(),
            rivalry.only_choice,
            entry.queue->needs_fp64 ? grade : rivalry.best_for_fp64,
            actual_.usage(bay),
            grade,
            bay};
    }

    std::vector<int> choose_bays(const Entry& entry, const Arena& arena) const {
        std::vector<int> bays;
        if (turns.ledger.refusal(entry)) return bays;
        const auto needed = static_cast<std::size_t>(entry.queue->cards_needed);
        for (int bay = 0; bay < std::ssize(layout_.bays); ++bay) {
            // A task that needs several cards may take them from any arena.
            if (needed == 1 && std::ranges::count(arena.bays, bay) == 0) continue;
            if (is_open(entry, bay) &&
                !is_too_slow(entry, layout_.bays[bay].card, load_, world_.now)) {
                bays.push_back(bay);
            }
        }
        if (bays.size() <= needed) return bays.size() == needed ? bays : std::vector<int>{};
        std::vector<decltype(preference(entry, 0))> ranked;
        ranked.reserve(bays.size());
        for (const int bay : bays) ranked.push_back(preference(entry, bay));
        std::ranges::sort(ranked);
        bays.resize(needed);
        for (std::size_t i = 0; i < needed; ++i) bays[i] = std::get<8>(ranked[i]);
        std::ranges::sort(bays);
        return bays;
    }

    void book(const Entry& entry, const std::vector<int>& bays, Arena& arena) {
        Booking& booking = turns.bookings[&entry - entries_.data()];
        booking.bays = bays;
        turns.ledger.add(entry);
        for (const int bay : bays) {
            const int card = layout_.bays[bay].card;
            // Double-precision work on a lesser card keeps its claim to the better one.
            const bool makes_do = entry.queue->needs_fp64 && entry.queue->fits[card].grade > 0;
            if ((turns.occupancy.holder(bay) < 0 || load_.cards[card].mixes()) && !makes_do) {
                arena.debts.expect(entry.queue->project, work_of_turn(entry, bay));
            }
            booking.is_filler = booking.is_filler || (is_too_full_[bay] && !entry.is_in_turn);
            turns.occupancy.add(entry, card);
            if (!entry.is_running()) actual_.add(entry, card);
        }
    }

    void keep_fillers(Arena& arena) {
        for (const Entry* filler : fillers_) {
            const int bay = bay_for(*filler, filler->cards.front());
            if (bay < 0 || !is_too_full_[bay] || is_booked(*filler)) continue;
            const std::vector<int> bays = choose_bays(*filler, arena);
            if (!bays.empty()) book(*filler, bays, arena);
        }
    }

    // Says whether the rest of its queue would fare no better.
    bool pass_over(const Entry& entry, const Arena& arena) {
        const std::optional<Wait> limit = turns.ledger.refusal(entry);
        bool is_alone_in_this = limit && std::holds_alternative<wait::NoMemoryFree>(*limit);
        for (const int bay : arena.bays) {
            if (!is_for(entry, bay)) continue;
            const int card = layout_.bays[bay].card;
            const bool is_slow = is_too_slow(entry, card, load_, world_.now);
            is_alone_in_this = is_alone_in_this || is_slow;
            const bool is_next_in_batch = turns.occupancy.holder(bay) == entry.queue->app &&
                                          entry.tier == Tier::ordinary &&
                                          !load_.cards[card].mixes();
            if (!is_next_in_batch) turns.is_contested[bay] = true;
            if (limit || is_slow || entry.queue->fits[card].pause) continue;
            const std::optional<Wait> full = turns.occupancy.refusal(entry, bay);
            if (entry.queue->cards_needed > 1
                    ? !full
                    : load_.cards[card].mixes() && full &&
                          std::holds_alternative<wait::SliceFull>(*full)) {
                is_too_full_[bay] = true;
            }
        }
        return !is_alone_in_this;
    }

    std::span<const Entry> entries_;
    const Workload& load_;
    const Layout& layout_;
    const World& world_;
    std::vector<Line> lines_;  // each app's tasks
    Line fillers_;
    Occupancy actual_;               // what runs, and what has been booked besides
    std::vector<bool> is_in_turn_;   // by bay
    std::vector<bool> is_too_full_;  // by bay: it has room, but too little for a better claim
};

std::vector<Arena> arenas_of(std::span<const Entry> entries, const Workload& load,
                             const Layout& layout, const World& world) {
    std::vector<Arena> arenas;
    Arena by_shares{{}, debts_of(world.state)};
    for (int bay = 0; bay < std::ssize(layout.bays); ++bay) {
        const int card = layout.bays[bay].card;
        if (load.cards[card].is_split() || load.cards[card].asked.is_zero()) {
            by_shares.bays.push_back(bay);
        } else {
            arenas.push_back({{bay}, debts_on(card, entries, load, world)});
        }
    }
    arenas.push_back(std::move(by_shares));
    return arenas;
}

std::optional<Wait> reason_on(int card, const Entry& entry, const Turns& turns,
                              const Workload& load, const Layout& layout, Time now) {
    const int bay = layout.bay_of[card][entry.queue->project];
    if (const std::optional<Wait>& pause = entry.queue->fits[card].pause) return pause;
    if (bay < 0) return wait::NoShare{load.cards[card].gpu->label()};
    if (turns.occupancy.is_closed_to(entry, bay)) {
        return wait::OtherAppsTurn{load.apps[turns.occupancy.holder(bay)].name};
    }
    if (std::optional<Wait> full = turns.occupancy.refusal(entry, bay)) return full;
    if (is_too_slow(entry, card, load, now)) return wait::TooSlow{load.cards[card].gpu->label()};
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
Turns choose_turns(std::span<const Entry> entries, const Workload& load, const Layout& layout,
                   const Ledger& ledger, const World& world) {
    Contest contest{entries, load, layout, ledger, world};
    std::vector<Arena> arenas = arenas_of(entries, load, layout, world);
    if (arenas.size() > 1) {
        for (Arena& arena : arenas) contest.hold(arena, Tier::in_turn);
    }
    for (Arena& arena : arenas) contest.hold(arena, Tier::ordinary);
    return std::move(contest.turns);
}

Wait reason_for(const Entry& entry, const Turns& turns, const Workload& load, const Layout& layout,
                Time now) {
    if (std::optional<Wait> limit = turns.ledger.refusal(entry)) return *limit;
    std::optional<Wait> best;
    for (int card = 0; card < std::ssize(load.cards); ++card) {
        if (!may_use(entry, card)) continue;
        const std::optional<Wait> reason = reason_on(card, entry, turns, load, layout, now);
        if (reason && (!best || weight_of(*reason) > weight_of(*best))) best = reason;
    }
    Wait reason = best.value_or(wait::SliceFull{});
    const bool has_alternative =
        std::ranges::count_if(entry.queue->fits, &Fit::is_usable) > std::ssize(entry.cards);
    if (!entry.cards.empty() && has_alternative &&
        (weight_of(reason) == 1 || weight_of(reason) == 2)) {
        return wait::OwnGpuBusy{load.cards[entry.cards.front()].gpu->label()};
    }
    return reason;
}

}  // namespace divvy
