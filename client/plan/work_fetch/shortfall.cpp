#include "plan/work_fetch/shortfall.h"

#include <cmath>
#include <limits>

#include "state/rules/accounting.h"

namespace divvy {
namespace {

using enum NoFetchReason::Cause;

constexpr double negligible = 1e-6;

// What the project has on hand for an offer's pools.
struct WorkOnHand {
    ByHorizon<double> instances{};
    Seconds work{};          // in instance-seconds
    double uncommitted = 0;  // instances that other projects' deadlines leave
    Seconds time_allowed = never.time_since_epoch();
    bool is_timed = true;
    bool knows_uptime = true;
    bool is_at_risk = false;
    bool is_anyone_pressed = false;
};

double running_at_most(int queue, Horizon horizon, const Forecast& ahead) {
    return within_app_limit(ahead.flows[queue].busy[horizon], ahead.load.queues[queue], ahead.load);
}

// How many tasks must run at once to finish the queue in half of the time to its deadline.
double tasks_kept_busy(int queue, const Forecast& ahead) {
    const Flow& flow = ahead.flows[queue];
    return std::min({2 * flow.work / std::max(flow.time_left, Seconds{1}), flow.most_at_once,
                     running_at_most(queue, at_once, ahead)});
}

WorkOnHand work_on_hand(const Offer& offer, const Forecast& ahead, const World& world) {
    WorkOnHand on_hand;
    for (const PoolUsage& use : offer.pool_uses)
        on_hand.uncommitted += ahead.pools[use.pool].instances;
    for (int i = 0; i < std::ssize(ahead.flows); ++i) {
        const Flow& flow = ahead.flows[i];
        if (flow.busy[at_once] <= 0) continue;
        const auto shared = std::ranges::count_if(
            offer.pool_uses, [&](const PoolUsage& use) { return flow.is_in(use.pool); });
        if (shared == 0) continue;
        on_hand.is_anyone_pressed =
            on_hand.is_anyone_pressed || flow.pressure >= Pressure::pressing;
        const double each = flow.footprint * static_cast<double>(shared) /
                            static_cast<double>(flow.pool_uses.size());
        if (ahead.load.queues[i].project != offer.queue->project) {
            on_hand.uncommitted -= each * tasks_kept_busy(i, ahead);
            continue;
        }
        for (const Horizon horizon : horizons) {
            on_hand.instances[horizon] += each * running_at_most(i, horizon, ahead);
        }
        on_hand.is_timed = on_hand.is_timed && ahead.load.queues[i].is_timed;
        on_hand.work += each * flow.work;
        on_hand.time_allowed = std::min(on_hand.time_allowed, flow.time_allowed);
        on_hand.is_at_risk = on_hand.is_at_risk || flow.pressure != Pressure::none;
    }
    if (on_hand.instances[at_once] <= 0) {
        on_hand.is_timed = offer.queue->is_timed;
        on_hand.time_allowed = last_time_allowed(*offer.queue, world);
    }
    on_hand.knows_uptime = is_uptime_known(world.state.uptime, world.now);
    return on_hand;
}

// The instances that more tasks could take before they would only wait under a limit.
struct Room {
    ByHorizon<double> instances{};
    std::optional<Wait> limit;  // the tightest, where it is not the devices themselves
};

Room room_for(const Offer& offer, const Forecast& ahead, const World& world) {
    const Queue& queue = *offer.queue;
    const Workload& load = ahead.load;
    const double app_limit = within_app_limit(std::numeric_limits<double>::infinity(), queue, load);
    const std::optional<int> project_limit =
        world.state.projects[queue.project].app_config.max_concurrent;
    Room room;
    for (const Horizon horizon : horizons) {
        double of_app = 0;
        double of_project = 0;
        for (int i = load.first_queue[queue.project]; i < load.first_queue[queue.project + 1];
             ++i) {
            if (load.queues[i].app == queue.app) of_app += ahead.flows[i].busy[horizon];
            of_project += running_at_most(i, horizon, ahead);
        }
        double tasks = offer.flow->most_at_once - offer.flow->busy[horizon];
        if (app_limit - of_app < tasks) {
            tasks = app_limit - of_app;
            room.limit = wait::AppLimit{load.apps[queue.app].name, static_cast<int>(app_limit)};
        }
        if (project_limit && *project_limit - of_project < tasks) {
            tasks = *project_limit - of_project;
            room.limit = wait::ProjectLimit{*project_limit};
        }
        room.instances[horizon] = tasks * offer.flow->footprint;
    }
    return room;
}

// The instances that the project is entitled to. `at_once` counts whole batches: one for each slice
// of its own, and one for each card or CPU that it gets in its turn.
ByHorizon<double> due_of(const Offer& offer, const Entitlement& entitlement,
                         const Forecast& ahead) {
    double in_turns = 0;
    double in_slices = 0;
    double slices = 0;
    for (const PoolUsage& use :
         entitlement.parts.empty() ? std::span<const PoolUsage>{} : offer.pool_uses) {
        const Pool& pool = ahead.pools[use.pool];
        const double due = pool.instances * entitlement.parts[use.pool][offer.queue->project];
        const bool is_slice = pool.card >= 0 && ahead.load.cards[pool.card].is_split();
        (is_slice ? in_slices : in_turns) += due;
        if (is_slice && due > 0) ++slices;
    }
    return {slices + std::ceil(in_turns - negligible), in_slices + in_turns, in_slices + in_turns};
}

double spare_for(const Offer& offer, const Spare& spare) {
    double instances = 0;
    for (const PoolUsage& use : offer.pool_uses) {
        const int holder = spare.holders[use.pool];
        // To top up a batch for which another app waits would keep that batch from ever ending.
        if (holder < 0 || (holder == offer.queue->app && !spare.is_awaited[use.pool]))
            instances += spare.instances[use.pool];
    }
    return instances;
}

// A project's queue is kept to half of the time that its deadlines allow, and to a quarter while
// the server's estimates are untried or the computer's hours unknown. It is topped up only once
// there is room worth a request.
double most_for_deadlines(const WorkOnHand& on_hand, double rate, Seconds span) {
    if (on_hand.is_at_risk) return 0;
    const Seconds full =
        rate * on_hand.time_allowed / (on_hand.is_timed && on_hand.knows_uptime ? 2 : 4);
    return on_hand.work > 0.75 * full ? 0 : (full - on_hand.work) / std::max(span, Seconds{1});
}

// What to ask for once the buffer is low. It is filled only to its low mark where other projects'
// work fills the rest, and little further while the server's estimates are untried.
double refill_for(const ByHorizon<double>& lack, const WorkOnHand& on_hand, bool is_saturated,
                  const Forecast& ahead) {
    const Seconds span = ahead.spans[to_high_mark];
    if (span <= Seconds{0}) return 0;
    const double rate = on_hand.instances[to_high_mark] + lack[to_high_mark];
    const double to_low = lack[to_low_mark] * ahead.spans[to_low_mark] / span;
    double more = std::min(lack[to_high_mark],
                           most_for_deadlines(on_hand, std::min(rate, on_hand.uncommitted), span));
    if (is_saturated) more = std::min(more, to_low);
    if (on_hand.is_timed) return more;
    const Seconds trusted =
        std::max<Seconds>(std::chrono::days{1}, 1.25 * ahead.spans[to_low_mark]);
    return std::min(more,
                    std::max(to_low, rate * trusted / span - on_hand.instances[to_high_mark]));
}

// Past this, a wrong estimate is more likely than a real need.
bool has_too_many_tasks(const Offer& offer, const Forecast& ahead) {
    return static_cast<double>(ahead.load.tasks[offer.queue->project].size()) >
           std::max(1000.0, 20 * offer.flow->most_at_once);
}

Shortfall shortfall_of_light_app(const Offer& offer, const Forecast& ahead, const World& world) {
    if (offer.flow->has_work()) return {.no_fetch = NoFetchReason{buffer_full}};
    const Room room = room_for(offer, ahead, world);
    if (room.instances[at_once] < 1) return {.no_fetch = NoFetchReason{at_limit, room.limit}};
    return {.instances = {1, 0, 0}};
}

NoFetchReason::Cause why_none_is_due(const Offer& offer, const Entitlement& entitlement,
                                     const WorkOnHand& on_hand, double due, const World& world) {
    if (world.state.projects[offer.queue->project].resource_share <= 0 && due <= 0) return backup;
    if (!entitlement.keeps_buffer) return minimal_work;
    return due > 0 || on_hand.instances[to_low_mark] > 0 ? buffer_full : others_are_owed;
}

}  // namespace

Seconds last_time_allowed(const Queue& offered, const World& world) {
    const Project& project = world.state.projects[offered.project];
    std::optional<Seconds> least;
    for (const AppVersion* version : project.all_versions()) {
        const AppVersionStats* const stats = project.stats_of(*version);
        if (version->resource() != offered.version->resource() || stats == nullptr) continue;
        if (stats->time_allowed && (!least || stats->time_allowed < least))
            least = stats->time_allowed;
    }
    return least.value_or(std::chrono::days{2});
}

Shortfall shortfall_of(const Offer& offer, const Entitlement& entitlement, const Forecast& ahead,
                       const World& world) {
    if (offer.queue->is_light) return shortfall_of_light_app(offer, ahead, world);
    const WorkOnHand on_hand = work_on_hand(offer, ahead, world);
    const Room room = room_for(offer, ahead, world);
    const ByHorizon<double> due = due_of(offer, entitlement, ahead);
    const bool is_saturated = spare_for(offer, ahead.spare[to_high_mark]) < negligible;

    ByHorizon<double> own{};
    ByHorizon<double> wanted{};
    ByHorizon<double> lack{};
    for (const Horizon h : horizons) {
        own[h] = due[h] - on_hand.instances[h];
        const double spare =
            entitlement.spare == nullptr ? 0 : spare_for(offer, (*entitlement.spare)[h]);
        wanted[h] = std::max(0.0, own[h]) + std::max(0.0, spare);
        if (h == at_once) wanted[h] = std::max(wanted[h], entitlement.gap);
        lack[h] = std::clamp(room.instances[h], 0.0, wanted[h]);
    }
    // What is spare only beyond the low mark is for the projects that will be asked before then.
    const double rate =
        std::max(due[to_high_mark], on_hand.instances[to_low_mark] + lack[to_low_mark]);
    lack[to_high_mark] =
        std::clamp(rate - on_hand.instances[to_high_mark], 0.0, lack[to_high_mark]);
    const double least_idle = std::min(0.1, offer.flow->footprint / 2);
    const bool is_idle = lack[at_once] > least_idle;
    const bool is_low =
        lack[to_low_mark] > negligible && (entitlement.keeps_buffer || due[at_once] > 0);
    const auto none = [&](const NoFetchReason& no_fetch) {
        const double surplus = -std::min(own[to_low_mark], room.instances[to_low_mark]);
        const double instances = std::max(1.0, offer.flow->most_at_once * offer.flow->footprint);
        return Shortfall{{},
                         no_fetch,
                         ahead.spans[to_low_mark] * surplus / instances,
                         {0, lack[to_low_mark], lack[to_high_mark]}};
    };
    if (!is_idle && !is_low) {
        const bool is_limited =
            room.limit && (wanted[at_once] > least_idle || wanted[to_low_mark] > negligible);
        if (is_limited) return none({at_limit, room.limit});
        return none({why_none_is_due(offer, entitlement, on_hand, due[to_low_mark], world)});
    }
    if ((is_saturated || on_hand.uncommitted < negligible) && on_hand.is_anyone_pressed) {
        const double filler = std::min(lack[at_once], entitlement.gap);
        if (filler <= least_idle) return none({deadlines_at_risk});
        return {.instances = {filler, 0, 0},
                .expected = {filler, lack[to_low_mark], lack[to_high_mark]}};
    }

    const bool has_too_many = has_too_many_tasks(offer, ahead);
    const double more =
        is_low && !has_too_many ? refill_for(lack, on_hand, is_saturated, ahead) : 0;
    if (!is_idle && more <= 0) return none({has_too_many ? too_many_tasks : deadlines_at_risk});
    if (!is_idle) lack[at_once] = 0;
    return {.instances = {lack[at_once], lack[to_low_mark], more}, .expected = lack};
}

}  // namespace divvy
