#include "plan/work_fetch/work_fetch.h"

#include <algorithm>
#include <memory>

#include "model/base/names.h"
#include "plan/forecast/deadlines.h"
#include "plan/forecast/no_fetch_reasons.h"
#include "plan/work_fetch/gaps.h"
#include "plan/work_fetch/overstock.h"
#include "plan/work_fetch/shortfall.h"
#include "state/rules/accounting.h"

namespace divvy {
namespace {

using enum NoFetchReason::Cause;

// A project whose RPC backoff ends this soon keeps its part of the work buffer.
constexpr Seconds short_pause{300};

// An app that a project may have besides those that it has sent.
struct UnknownApp {
    AppVersion version;
    Queue queue;
    Flow flow;
};

// A project that may be asked.
struct ProjectFetchState {
    int project = 0;
    std::vector<Offer> offers;
    std::unique_ptr<UnknownApp> unknown;  // the last offer points into it
    ByHorizon<double> claimed{};
};

// Work fetch for one processor type.
class WorkFetch {
public:
    WorkFetch(std::string resource, const World& world, const Forecast& ahead, Gaps& gaps,
              WorkRequests& requests)
        : resource_{std::move(resource)},
          world_{world},
          ahead_{ahead},
          gaps_{gaps},
          requests_{requests},
          spare_{ahead.spare} {}

    void settle() {
        const ProjectPriorities priorities = priorities_of(world_.state);
        for (int project = 0; project < std::ssize(world_.state.projects); ++project)
            admit(project);
        if (states_.empty()) return;
        std::ranges::sort(states_, {}, [&](const ProjectFetchState& each) {
            return std::pair{priorities.sched_priority(each.project), each.project};
        });
        divide_pools(priorities);
        for (ProjectFetchState& fetch : states_) ask(fetch, false);
        for (ProjectFetchState& fetch : states_) {
            if (has_spare_for(fetch)) ask(fetch, true);
        }
        for (const ProjectFetchState& fetch : states_) {
            const std::optional<NoFetchReason> pause =
                rpc_backoff_of(project_of(fetch), world_.now);
            if (pause && requests_.by_project[fetch.project].work.contains(resource_)) {
                ask_nothing_of(fetch.project, *pause);
            }
        }
    }

private:
    const Project& project_of(const ProjectFetchState& fetch) const {
        return world_.state.projects[fetch.project];
    }

    void ask_nothing_of(int project, const NoFetchReason& reason) {
        Contact& contact = requests_.by_project[project];
        contact.work.erase(resource_);
        contact.no_fetch_reasons.insert_or_assign(resource_, reason);
        if (reason.until > world_.now)
            requests_.valid_until = std::min(requests_.valid_until, reason.until);
    }

    // A CPU that poses as a GPU is for loopback projects only.
    std::vector<PoolUsage> uses_for(const Project& project, const Flow& flow) const {
        std::vector<PoolUsage> pool_uses = flow.pool_uses;
        std::erase_if(pool_uses, [&](const PoolUsage& use) {
            const int card = ahead_.pools[use.pool].card;
            return card >= 0 && ahead_.load.cards[card].gpu->is_posing &&
                   !is_loopback_url(project.url);
        });
        return pool_uses;
    }

    static bool reaches(const ProjectFetchState& fetch, int pool) {
        return std::ranges::any_of(fetch.offers,
                                   [&](const Offer& offer) { return offer.is_in(pool); });
    }

    bool is_of_resource(const Pool& pool) const {
        return pool.card < 0 ? resource_ == cpu_resource
                             : ahead_.load.cards[pool.card].gpu->type == resource_;
    }

    // Adds an offer for the devices that none of the project's known apps can use.
    void add_unknown_app(ProjectFetchState& fetch) const {
        const std::vector<Card>& cards = ahead_.load.cards;
        bool has_gap = false;
        for (int card = 0; card < std::ssize(cards); ++card) {
            has_gap = has_gap || (cards[card].gpu->type == resource_ &&
                                  !reaches(fetch, ahead_.pools.by_card[card][fetch.project]));
        }
        if (project_of(fetch).anonymous_platform || (!fetch.offers.empty() && !has_gap)) return;
        UnknownApp& app = *(fetch.unknown = std::make_unique<UnknownApp>());
        if (resource_ != cpu_resource) app.version.gpu = GpuUse{resource_, Share::whole()};
        app.queue = queue_for(fetch.project, app.version, cards, world_);
        app.flow = flow_for(app.queue, ahead_.pools, cards);
        std::vector<PoolUsage> pool_uses = uses_for(project_of(fetch), app.flow);
        std::erase_if(pool_uses, [&](const PoolUsage& use) { return reaches(fetch, use.pool); });
        fetch.offers.push_back({&app.queue, &app.flow, pool_uses});
    }

    // A server that is not told of VirtualBox sends another app, if it has one.
    bool is_bygone(int index) const {
        const Queue& queue = ahead_.load.queues[index];
        return queue.obstacle && std::holds_alternative<wait::InSandbox>(*queue.obstacle) &&
               !world_.state.projects[queue.project].anonymous_platform &&
               std::ranges::count(ahead_.load.tasks[queue.project], index, &Candidate::queue) == 0;
    }

    void admit(int index) {
        const Project& project = world_.state.projects[index];
        const Workload& load = ahead_.load;
        if (const auto no_fetch = no_fetch_reason(index, resource_, load, world_))
            return ask_nothing_of(index, *no_fetch);
        const std::optional<NoFetchReason> pause = rpc_backoff_of(project, world_.now);
        if (pause && (pause->cause == unreachable || pause->until > world_.now + short_pause)) {
            return ask_nothing_of(index, *pause);
        }
        ProjectFetchState fetch{index};
        for (int i = load.first_queue[index]; i < load.first_queue[index + 1]; ++i) {
            if (load.queues[i].version->resource() != resource_ || is_bygone(i)) continue;
            fetch.offers.push_back(
                {&load.queues[i], &ahead_.flows[i], uses_for(project, ahead_.flows[i])});
        }
        add_unknown_app(fetch);
        if (std::ranges::any_of(fetch.offers, can_run)) return states_.push_back(std::move(fetch));
        ask_nothing_of(index, {cannot_run, why_not_run(fetch.offers.front())});
    }

    Wait why_not_run(const Offer& offer) const {
        if (offer.queue->obstacle) return *offer.queue->obstacle;
        if (offer.queue->hold) return *offer.queue->hold;
        if (resource_ == cpu_resource) return wait::NoCpuFree{};
        if (!offer.flow->pool_uses.empty()) return wait::NoGpu{resource_};
        // Other projects' percentages take all of each card that it could use.
        const std::vector<Fit>& fits = offer.queue->fits;
        const auto card = std::ranges::find_if(fits, &Fit::is_usable) - fits.begin();
        return wait::NoShare{ahead_.load.cards[card].gpu->label()};
    }

    static bool can_run(const Offer& offer) {
        return !offer.queue->hold && (!offer.pool_uses.empty() || offer.queue->is_light);
    }

    // A project is asked for a device that its known apps cannot use only while that is idle.
    static bool is_speculative(const ProjectFetchState& fetch, const Offer& offer) {
        return offer.queue->app < 0 && fetch.offers.size() > 1;
    }

    std::vector<bool> competitors_for(int pool) const {
        std::vector<bool> compete = projects_with_work_in(pool, ahead_);
        for (const ProjectFetchState& fetch : states_) {
            for (const Offer& offer : fetch.offers) {
                if (!is_speculative(fetch, offer) && offer.is_in(pool))
                    compete[fetch.project] = true;
            }
        }
        return compete;
    }

    // Predicts how the scheduler will divide the pools while the buffer lasts.
    void divide_pools(const ProjectPriorities& priorities) {
        double flops = 0;
        for (const Pool& pool : ahead_.pools.all) {
            if (is_of_resource(pool)) flops += pool.flops * pool.instances * pool.pace;
        }
        const Seconds span =
            std::max(ahead_.spans[to_high_mark], 2 * world_.preferences.turn_length);
        const double work = rec_for(flops * span.count(), world_.config.options.rec_half_life);
        parts_.resize(ahead_.pools.size());
        for (int index = 0; index < ahead_.pools.size(); ++index) {
            const Pool& pool = ahead_.pools[index];
            if (!is_of_resource(pool)) continue;
            const std::vector<bool> compete = competitors_for(index);
            if (!goes_by_priority(pool, ahead_.load.cards)) {
                parts_[index] = parts_of(pool, compete, ahead_.load.cards, world_.state);
                continue;
            }
            parts_[index] = priorities.divide(work, compete);
            for (const ProjectFetchState& fetch : states_) {
                const Seconds patience = patience_of(fetch);
                double& part = parts_[index][fetch.project];
                if (patience < span)
                    part = std::min(
                        part, priorities.divide(work * (patience / span), compete)[fetch.project]);
            }
        }
    }

    // A task that cannot wait for its project's turn takes it early. So a project with short
    // deadlines gets only what it will be owed by then, or it would always be a buffer ahead.
    Seconds patience_of(const ProjectFetchState& fetch) const {
        const Seconds allowed = last_time_allowed(*fetch.offers.front().queue, world_);
        return std::max((allowed - deadline_margin(world_.preferences)) / 4,
                        2 * world_.preferences.turn_length);
    }

    bool has_spare_for(const ProjectFetchState& fetch) const {
        for (int pool = 0; pool < ahead_.pools.size(); ++pool) {
            const double spare =
                spare_[at_once].instances[pool] + spare_[to_low_mark].instances[pool];
            if (spare > 1e-6 && reaches(fetch, pool)) return true;
        }
        return std::ranges::any_of(fetch.offers,
                                   [&](const Offer& offer) { return gaps_.open_to(offer) > 0; });
    }

    void ask(ProjectFetchState& fetch, bool takes_spare) {
        const bool is_minimal = world_.config.options.fetch_minimal_work;
        const bool keeps_buffer = project_of(fetch).resource_share > 0 && !is_minimal;
        std::optional<std::pair<const Offer*, Shortfall>> most;
        std::optional<NoFetchReason> reason;
        std::vector<std::string> wanted;
        for (const Offer& offer : fetch.offers) {
            if (!can_run(offer)) continue;
            const bool is_tried = is_speculative(fetch, offer);
            const double gap = takes_spare ? gaps_.open_to(offer) : 0;
            Entitlement entitlement{.spare = takes_spare ? &spare_ : nullptr,
                                    .gap = gap > 0 ? gap + fetch.claimed[at_once] : 0,
                                    .keeps_buffer = keeps_buffer && !is_tried};
            if (!is_tried && !is_minimal) entitlement.parts = parts_;
            const Shortfall lack = shortfall_of(offer, entitlement, ahead_, world_);
            if (lack.no_fetch) {
                const NoFetchReason::Cause cause = lack.no_fetch->cause;
                if (!is_tried && (!reason || cause < reason->cause)) reason = lack.no_fetch;
                review_after(lack.lasts);
                if (cause == deadlines_at_risk || cause == too_many_tasks)
                    claim(fetch, offer, lack);
                continue;
            }
            wanted.push_back(offer.queue->version->app_name);
            const auto size = [](const Shortfall& each) {
                return std::pair{each.instances[to_high_mark], each.instances[at_once]};
            };
            if (!most || size(lack) > size(most->second)) most = {&offer, lack};
        }
        if (most) return place_request(fetch, *most->first, most->second, wanted);
        ask_nothing_of(fetch.project, reason.value_or(NoFetchReason{
                                          cannot_run, fetch.offers.front().queue->obstacle}));
    }

    // Nothing runs low while nothing is on hand.
    void review_after(Seconds lasts) {
        if (std::ranges::none_of(ahead_.flows, &Flow::has_work)) return;
        const Seconds least = std::max(ahead_.spans[to_low_mark] / 4, Seconds{60});
        requests_.valid_until =
            std::min(requests_.valid_until, world_.now + std::max(lasts, least));
    }

    // The server is told of the best card that the work will run on.
    std::string card_to_describe(const Offer& offer) const {
        if (!offer.queue->uses_gpu()) return "";
        const PoolUsage& best =
            *std::ranges::max_element(offer.pool_uses, {}, [&](const PoolUsage& use) {
                return ahead_.load.cards[ahead_.pools[use.pool].card].gpu->merit();
            });
        return ahead_.load.cards[ahead_.pools[best.pool].card].gpu->id;
    }

    Seconds delay_for(const Offer& offer) const {
        Seconds pressed{};
        double instances = 0;
        for (const PoolUsage& use : offer.pool_uses) instances += ahead_.pools[use.pool].instances;
        for (const Flow& flow : ahead_.flows) {
            if (flow.shares_a_pool(offer.pool_uses)) pressed += flow.pressed_work * flow.footprint;
        }
        return instances > 0 ? pressed / instances : Seconds{};
    }

    void place_request(ProjectFetchState& fetch, const Offer& offer, const Shortfall& lack,
                       const std::vector<std::string>& wanted) {
        // The server counts by its own estimates, which may be too short, and picks the app.
        double scale = 1;
        for (const Offer& each : fetch.offers) {
            if (each.queue->app >= 0 && can_run(each))
                scale = std::min(scale, each.queue->speed / each.queue->version->speed());
        }
        const Seconds duration =
            lack.instances[to_high_mark] * ahead_.spans[to_high_mark] * offer.flow->pace;
        WorkRequest request{.duration = std::max(Seconds{1}, duration * scale),
                            .instances = lack.instances[at_once],
                            .delay = delay_for(offer),
                            .gpu_id = card_to_describe(offer)};
        for (const Offer& each : fetch.offers) {
            const std::string& app = each.queue->version->app_name;
            if (each.queue->app < 0 || std::ranges::count(wanted, app) > 0) continue;
            if (std::ranges::count(request.unwanted_apps, app) == 0)
                request.unwanted_apps.push_back(app);
        }
        std::ranges::sort(request.unwanted_apps);
        guard_against_overstock(request, offer, fetch.offers, ahead_.load);
        const std::map<std::string, WorkBackoff>& backoffs = project_of(fetch).partial_backoff;
        const auto backoff = backoffs.find(request.backoff_key(resource_));
        if (backoff != backoffs.end() && world_.now < backoff->second.until) {
            // The earlier request for the project's own part still stands.
            if (requests_.by_project[fetch.project].work.contains(resource_)) return;
            return ask_nothing_of(fetch.project,
                                  {.cause = sent_unusable_work, .until = backoff->second.until});
        }
        claim(fetch, offer, lack);
        requests_.by_project[fetch.project].no_fetch_reasons.erase(resource_);
        requests_.by_project[fetch.project].work.insert_or_assign(resource_, std::move(request));
    }

    // What one project will take is no longer spare for the next.
    void claim(ProjectFetchState& fetch, const Offer& offer, const Shortfall& lack) {
        gaps_.fill(offer, lack.expected[at_once] - fetch.claimed[at_once]);
        for (const Horizon horizon : horizons) {
            double more = lack.expected[horizon] - fetch.claimed[horizon];
            for (const PoolUsage& use : offer.pool_uses) {
                double& spare = spare_[horizon].instances[use.pool];
                const double taken = std::clamp(more, 0.0, std::max(spare, 0.0));
                spare -= taken;
                more -= taken;
            }
            fetch.claimed[horizon] = std::max(fetch.claimed[horizon], lack.expected[horizon]);
        }
    }

    std::string resource_;
    const World& world_;
    const Forecast& ahead_;
    Gaps& gaps_;
    WorkRequests& requests_;
    ByHorizon<Spare> spare_;
    std::vector<ProjectFetchState> states_;
    std::vector<std::vector<double>> parts_;  // by pool and project
};

}  // namespace

WorkRequests request_work(const World& world, const Forecast& ahead, const Plan& plan) {
    WorkRequests requests;
    for (const Project& project : world.state.projects)
        requests.by_project.push_back({project.url});
    std::vector<std::string> resources{cpu_resource};
    for (const Card& card : ahead.load.cards) {
        if (std::ranges::count(resources, card.gpu->type) == 0) resources.push_back(card.gpu->type);
    }
    Gaps gaps{plan, ahead, world};
    for (const std::string& resource : resources)
        WorkFetch{resource, world, ahead, gaps, requests}.settle();
    return requests;
}

}  // namespace divvy
