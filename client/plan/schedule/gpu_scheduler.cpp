#include "plan/schedule/gpu_scheduler.h"

#include <algorithm>
#include <tuple>

#include "state/rules/accounting.h"

namespace divvy {
namespace {

bool may_use(const RunnableTask& job, int card) {
    return job.cards.empty() ? job.queue->fits[card].is_usable()
                             : std::ranges::count(job.cards, card) > 0;
}

// A task stays where it starts, so it does not start on a card that would make it late while
// another would not.
bool is_too_slow(const RunnableTask& job, int card, const Workload& load, Time now) {
    const Queue& queue = *job.queue;
    if (!job.cards.empty() || queue.fits[card].grade == 0) return false;
    const auto is_in_time = [&](int index) {
        const double pace =
            queue.fits[index].speed / queue.speed * load.cards[index].schedule.usual;
        return now + job.task->remaining / pace < job.task->deadline;
    };
    if (is_in_time(card)) return false;
    for (int other = 0; other < std::ssize(load.cards); ++other) {
        if (queue.fits[other].is_usable() && is_in_time(other)) return true;
    }
    return false;
}

// Where percentages weigh a card's turns, only the work done on that card counts.
ProjectPriorities priorities_on(int card, std::span<const RunnableTask> jobs, const Workload& load,
                                const World& world) {
    std::vector<bool> compete(world.state.projects.size());
    for (const RunnableTask& job : jobs) {
        if (job.is_ready && may_use(job, card)) compete[job.queue->project] = true;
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

// Slices that are scheduled by the same project priorities.
struct SliceGroup {
    std::vector<int> slice_ids;
    ProjectPriorities priorities;
};

// Books slices for one task at a time, always the one with the best rank.
class GpuScheduler {
public:
    GpuScheduler(std::span<const RunnableTask> jobs, const Workload& load, const Layout& layout,
                 const ConcurrencyLimits& limits, const World& world)
        : turns{std::vector<Booking>(jobs.size()), Occupancy{load, layout}, limits,
                std::vector<bool>(layout.size())},
          jobs_{jobs},
          load_{load},
          layout_{layout},
          world_{world},
          by_app_(load.apps.size()),
          actual_{load, layout},
          is_in_turn_(layout.size()),
          is_too_full_(layout.size()) {
        for (const RunnableTask& job : jobs) {
            if (job.is_ready) by_app_[job.queue->app].push_back(&job);
            if (job.is_ready && job.is_filling_in) fillers_.push_back(&job);
            if (!job.is_running()) continue;
            for (const int card : job.cards) {
                actual_.add(job, card);
                if (slice_id_for(job, card) >= 0 && job.is_in_turn)
                    is_in_turn_[slice_id_for(job, card)] = true;
            }
        }
        std::erase_if(by_app_, [](const Jobs& app_jobs) { return app_jobs.empty(); });
    }

    // Books the group's slices for the tasks whose tier is `last` or better.
    void schedule(SliceGroup& group, Tier last) {
        std::vector<std::size_t> heads(by_app_.size());
        std::vector<bool> is_shut_out(load_.queues.size());
        while (const RunnableTask* const job = take_best(group, last, heads, is_shut_out)) {
            if (job->tier > Tier::in_turn) keep_fillers(group);
            if (is_booked(*job)) continue;
            const std::vector<int> slice_ids = choose_slices(*job, group);
            if (!slice_ids.empty()) {
                book(*job, slice_ids, group);
            } else if (pass_over(*job, group) && !job->task->has_begun) {
                is_shut_out[job->task->queue] = true;
            }
        }
    }

    Turns turns;

private:
    using Jobs = std::vector<const RunnableTask*>;

    int slice_id_for(const RunnableTask& job, int card) const {
        return layout_.slice_id_of[card][job.queue->project];
    }
    bool is_booked(const RunnableTask& job) const {
        return !turns.bookings[&job - jobs_.data()].slice_ids.empty();
    }
    bool is_for(const RunnableTask& job, int slice_id) const {
        const int card = layout_.card_of(slice_id);
        return slice_id_for(job, card) == slice_id && may_use(job, card);
    }
    bool is_open(const RunnableTask& job, int slice_id) const {
        const int card = layout_.card_of(slice_id);
        return is_for(job, slice_id) && (job.is_running() || !job.queue->fits[card].pause) &&
               !turns.occupancy.is_closed_to(job, slice_id) &&
               !turns.occupancy.refusal(job, slice_id);
    }

    const RunnableTask* take_best(const SliceGroup& group, Tier last,
                                  std::vector<std::size_t>& heads,
                                  const std::vector<bool>& is_shut_out) const {
        std::optional<std::pair<RunnableTask::Rank, std::size_t>> best;
        for (std::size_t i = 0; i < by_app_.size(); ++i) {
            const Jobs& app_jobs = by_app_[i];
            const auto is_out = [&](const RunnableTask& job) {
                return is_booked(job) || (!job.task->has_begun && is_shut_out[job.task->queue]);
            };
            while (heads[i] < app_jobs.size() && is_out(*app_jobs[heads[i]])) ++heads[i];
            if (heads[i] == app_jobs.size() || app_jobs[heads[i]]->tier > last) continue;
            const RunnableTask& head = *app_jobs[heads[i]];
            const std::pair rank{
                head.rank(sched_priority_of(head, app_jobs.size() - heads[i], group)), i};
            if (!best || rank < *best) best = rank;
        }
        return best ? by_app_[best->second][heads[best->second]++] : nullptr;
    }

    // A batch that is not full takes the whole slice, so its turn costs more REC for each task.
    ProjectPriorities::SchedPriority sched_priority_of(const RunnableTask& head, std::size_t tasks,
                                                       const SliceGroup& group) const {
        const auto slice_id =
            std::ranges::find_if(group.slice_ids, [&](int each) { return is_for(head, each); });
        if (slice_id == group.slice_ids.end()) return {};
        const int card = layout_.card_of(*slice_id);
        const Fit& fit = head.queue->fits[card];
        const double fill =
            load_.cards[card].mixes()
                ? 1
                : std::min<double>(fit.batch, static_cast<double>(tasks)) / fit.full_batch;
        return group.priorities.sched_priority(head.queue->project,
                                               work_of_turn(head, *slice_id) / fill);
    }

    double work_of_turn(const RunnableTask& job, int slice_id) const {
        const int index = layout_.card_of(slice_id);
        const Card& card = load_.cards[index];
        const Fit& fit = job.queue->fits[index];
        const double share = layout_.slice_of(slice_id).share.fraction();
        Seconds time = world_.preferences.turn_length * share;
        if (card.mixes() || fit.batch == 1) {
            time = std::min(time, std::max(job.task->remaining, Seconds{1}));
        }
        return rec_for(
            card.gpu->peak_flops() * time.count() * (card.mixes() ? fit.usage.fraction() : 1),
            world_.config.options.rec_half_life);
    }

    // How many other apps have a waiting task that wants a slice.
    struct Rivalry {
        int any = 0;
        int only_choice = 0;
        int best_for_fp64 = 0;
    };

    Rivalry rivalry_for(const RunnableTask& job, int slice_id) const {
        Rivalry rivalry;
        for (const Jobs& app_jobs : by_app_) {
            const auto next = std::ranges::find_if(
                app_jobs, [&](const RunnableTask* each) { return !is_booked(*each); });
            if (next == app_jobs.end() || (*next)->queue->app == job.queue->app ||
                !is_for(**next, slice_id)) {
                continue;
            }
            const RunnableTask& rival = **next;
            int choices = 0;
            for (int other = 0; other < layout_.size(); ++other) {
                if (is_for(rival, other) && !turns.occupancy.is_closed_to(rival, other)) ++choices;
            }
            ++rivalry.any;
            if (choices <= rival.queue->cards_needed) ++rivalry.only_choice;
            if (rival.queue->needs_fp64 &&
                rival.queue->fits[layout_.card_of(slice_id)].grade == 0) {
                ++rivalry.best_for_fp64;
            }
        }
        return rivalry;
    }

    // The smallest key is the best slice, and one that needs no preemption comes first. An app
    // fills one batch before it takes another card, unless no other app wants that card.
    auto preference(const RunnableTask& job, int slice_id) const {
        const int card = layout_.card_of(slice_id);
        const bool is_others = actual_.is_closed_to(job, slice_id);
        const bool is_free = !is_others && !actual_.refusal(job, slice_id);
        const bool opens_a_slice =
            turns.occupancy.holder(slice_id) < 0 || load_.cards[card].mixes();
        const Rivalry rivalry = opens_a_slice ? rivalry_for(job, slice_id) : Rivalry{};
        const int grade = job.queue->fits[card].grade;
        return std::tuple{
            !is_free,
            is_others,
            !is_free && is_in_turn_[slice_id],
            rivalry.any > 0 && !load_.cards[card].mixes() && !load_.cards[card].is_split(),
            rivalry.only_choice,
            job.queue->needs_fp64 ? grade : rivalry.best_for_fp64,
            actual_.usage(slice_id),
            grade,
            slice_id};
    }

    std::vector<int> choose_slices(const RunnableTask& job, const SliceGroup& group) const {
        std::vector<int> slice_ids;
        if (turns.limits.refusal(job)) return slice_ids;
        const auto needed = static_cast<std::size_t>(job.queue->cards_needed);
        for (int slice_id = 0; slice_id < layout_.size(); ++slice_id) {
            // A task that needs several cards may take them from any group.
            if (needed == 1 && std::ranges::count(group.slice_ids, slice_id) == 0) continue;
            if (is_open(job, slice_id) &&
                !is_too_slow(job, layout_.card_of(slice_id), load_, world_.now)) {
                slice_ids.push_back(slice_id);
            }
        }
        if (slice_ids.size() <= needed)
            return slice_ids.size() == needed ? slice_ids : std::vector<int>{};
        std::vector<decltype(preference(job, 0))> ranked;
        ranked.reserve(slice_ids.size());
        for (const int slice_id : slice_ids) ranked.push_back(preference(job, slice_id));
        std::ranges::sort(ranked);
        slice_ids.resize(needed);
        for (std::size_t i = 0; i < needed; ++i) slice_ids[i] = std::get<8>(ranked[i]);
        std::ranges::sort(slice_ids);
        return slice_ids;
    }

    void book(const RunnableTask& job, const std::vector<int>& slice_ids, SliceGroup& group) {
        Booking& booking = turns.bookings[&job - jobs_.data()];
        booking.slice_ids = slice_ids;
        turns.limits.add(job);
        for (const int slice_id : slice_ids) {
            const int card = layout_.card_of(slice_id);
            // FP64 work on a slower card is not charged, so that it still wins the faster one.
            const bool is_on_slower_card = job.queue->needs_fp64 && job.queue->fits[card].grade > 0;
            if ((turns.occupancy.holder(slice_id) < 0 || load_.cards[card].mixes()) &&
                !is_on_slower_card) {
                group.priorities.expect(job.queue->project, work_of_turn(job, slice_id));
            }
            booking.is_filler = booking.is_filler || (is_too_full_[slice_id] && !job.is_in_turn);
            turns.occupancy.add(job, card);
            if (!job.is_running()) actual_.add(job, card);
        }
    }

    void keep_fillers(SliceGroup& group) {
        for (const RunnableTask* filler : fillers_) {
            const int slice_id = slice_id_for(*filler, filler->cards.front());
            if (slice_id < 0 || !is_too_full_[slice_id] || is_booked(*filler)) continue;
            const std::vector<int> slice_ids = choose_slices(*filler, group);
            if (!slice_ids.empty()) book(*filler, slice_ids, group);
        }
    }

    // Notes that the task found no slice. Returns whether the rest of its queue would fail too.
    bool pass_over(const RunnableTask& job, const SliceGroup& group) {
        const std::optional<Wait> limit = turns.limits.refusal(job);
        bool is_task_specific = limit && std::holds_alternative<wait::NoMemoryFree>(*limit);
        for (const int slice_id : group.slice_ids) {
            if (!is_for(job, slice_id)) continue;
            const int card = layout_.card_of(slice_id);
            const bool is_slow = is_too_slow(job, card, load_, world_.now);
            is_task_specific = is_task_specific || is_slow;
            const bool is_next_in_batch = turns.occupancy.holder(slice_id) == job.queue->app &&
                                          job.tier == Tier::ordinary && !load_.cards[card].mixes();
            if (!is_next_in_batch) turns.is_contested[slice_id] = true;
            if (limit || is_slow || job.queue->fits[card].pause) continue;
            const std::optional<Wait> full = turns.occupancy.refusal(job, slice_id);
            if (job.queue->cards_needed > 1 ? !full
                                            : load_.cards[card].mixes() && full &&
                                                  std::holds_alternative<wait::SliceFull>(*full)) {
                is_too_full_[slice_id] = true;
            }
        }
        return !is_task_specific;
    }

    std::span<const RunnableTask> jobs_;
    const Workload& load_;
    const Layout& layout_;
    const World& world_;
    std::vector<Jobs> by_app_;  // each app's tasks
    Jobs fillers_;
    Occupancy actual_;               // the running tasks and the newly booked ones
    std::vector<bool> is_in_turn_;   // by slice
    std::vector<bool> is_too_full_;  // by slice: a better-ranked task did not fit in its room
};

std::vector<SliceGroup> groups_of(std::span<const RunnableTask> jobs, const Workload& load,
                                  const Layout& layout, const World& world) {
    std::vector<SliceGroup> groups;
    SliceGroup by_shares{{}, priorities_of(world.state)};
    for (int slice_id = 0; slice_id < layout.size(); ++slice_id) {
        const int card = layout.card_of(slice_id);
        if (load.cards[card].is_split() || load.cards[card].asked.is_zero()) {
            by_shares.slice_ids.push_back(slice_id);
        } else {
            groups.push_back({{slice_id}, priorities_on(card, jobs, load, world)});
        }
    }
    groups.push_back(std::move(by_shares));
    return groups;
}

std::optional<Wait> reason_on(int card, const RunnableTask& job, const Turns& turns,
                              const Workload& load, const Layout& layout, Time now) {
    const int slice_id = layout.slice_id_of[card][job.queue->project];
    if (const std::optional<Wait>& pause = job.queue->fits[card].pause) return pause;
    if (slice_id < 0 && layout.memory_awaited.contains({card, job.queue->project}))
        return wait::NoGpuMemoryFree{load.cards[card].gpu->label(), job.queue->fits[card].memory};
    if (slice_id < 0) {
        const GpuPlan& division = layout.divisions[card];
        return wait::NoShare{load.cards[card].gpu->label(),
                             division.boinc_part.share.is_zero() ? division.shrunk_because : ""};
    }
    if (turns.occupancy.is_closed_to(job, slice_id)) {
        return wait::OtherAppsTurn{load.apps[turns.occupancy.holder(slice_id)].name};
    }
    if (std::optional<Wait> full = turns.occupancy.refusal(job, slice_id)) return full;
    if (is_too_slow(job, card, load, now)) return wait::TooSlow{load.cards[card].gpu->label()};
    return std::nullopt;
}

// The most telling reason is one that keeps the task from a card with room.
int weight_of(const Wait& reason) {
    if (std::holds_alternative<wait::NoShare>(reason)) return 0;
    if (std::holds_alternative<wait::OtherAppsTurn>(reason)) return 1;
    if (std::holds_alternative<wait::SliceFull>(reason)) return 2;
    return std::holds_alternative<wait::TooSlow>(reason) ? 4 : 3;
}

}  // namespace

// The running tasks of all groups get their places under a limit before any new task does.
Turns choose_turns(std::span<const RunnableTask> jobs, const Workload& load, const Layout& layout,
                   const ConcurrencyLimits& limits, const World& world) {
    GpuScheduler scheduler{jobs, load, layout, limits, world};
    std::vector<SliceGroup> groups = groups_of(jobs, load, layout, world);
    if (groups.size() > 1) {
        for (SliceGroup& group : groups) scheduler.schedule(group, Tier::in_turn);
    }
    for (SliceGroup& group : groups) scheduler.schedule(group, Tier::ordinary);
    return std::move(scheduler.turns);
}

Wait reason_for(const RunnableTask& job, const Turns& turns, const Workload& load,
                const Layout& layout, Time now) {
    if (std::optional<Wait> limit = turns.limits.refusal(job)) return *limit;
    std::optional<Wait> best;
    for (int card = 0; card < std::ssize(load.cards); ++card) {
        if (!may_use(job, card)) continue;
        const std::optional<Wait> reason = reason_on(card, job, turns, load, layout, now);
        if (reason && (!best || weight_of(*reason) > weight_of(*best))) best = reason;
    }
    Wait reason = best.value_or(wait::SliceFull{});
    const bool has_alternative =
        std::ranges::count_if(job.queue->fits, &Fit::is_usable) > std::ssize(job.cards);
    if (!job.cards.empty() && has_alternative &&
        (weight_of(reason) == 1 || weight_of(reason) == 2)) {
        return wait::OwnGpuBusy{load.cards[job.cards.front()].gpu->label()};
    }
    return reason;
}

}  // namespace divvy
