#include "plan/forecast/pools.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "plan/forecast/percentages.h"
#include "plan/gpu/slices.h"
#include "plan/limits/capacity.h"
#include "state/rules/usual_parts.h"

namespace divvy {
namespace {

// A computer that was long off is not expected to stay so.
double availability(double on, double computing) {
    return std::clamp(on * computing, 0.1, 1.0);
}

// The pool of the projects without a percentage has what the others are not expected to use.
void add_pools(int index, const Workload& load, const World& world, Pools& pools) {
    const Card& card = load.cards[index];
    const double uptime = availability(world.state.uptime.on, world.state.uptime.gpu_computing);
    const double usual = card.part.is_zero() ? 1 : card.schedule.usual / card.part.fraction();
    const auto add = [&](Share share) {
        const double part = std::max(share.fraction() * usual, 1e-6);
        pools.all.push_back({.card = index,
                             .instances = share.is_zero() ? 0.0 : 1.0,
                             .share = part,
                             .pace = uptime * part,
                             .flops = card.gpu->peak_flops(),
                             .evenness = usual > 1 ? 1 / usual : usual});
        return pools.size() - 1;
    };
    const bool has_fences = card.is_split() && !card.settings.lend;
    const std::vector<Share> in_use =
        has_fences ? percentages_in_use(index, load, world) : std::vector<Share>{};
    const Share total = std::accumulate(in_use.begin(), in_use.end(), Share{});
    const int common = add(card.part - std::min(total, card.part));
    std::vector<int>& by_project = pools.by_card.emplace_back(card.rules.size(), common);
    for (int project = 0; project < std::ssize(in_use); ++project) {
        if (const std::optional<Share> percent = card.rules[project].percent) {
            const Share asked = total - in_use[project] + *percent;
            by_project[project] =
                add(asked > card.part ? percent->scaled(card.part, asked) : *percent);
        }
    }
}

}  // namespace

Pools pools_of(const Workload& load, const World& world) {
    const Uptime& uptime = world.state.uptime;
    const double duty = usual_part(world.state, cpu_resource, cpu_duty(world).fraction());
    Pools pools;
    pools.all.push_back({.instances = static_cast<double>(usable_cpus(world)),
                         .share = duty,
                         .pace = duty * availability(uptime.on, uptime.computing),
                         .flops = world.state.host.cpu_flops});
    for (int card = 0; card < std::ssize(load.cards); ++card) add_pools(card, load, world, pools);
    return pools;
}

std::vector<PoolUsage> pool_uses_of(const Queue& queue, const Pools& pools,
                                    std::span<const Card> cards) {
    std::vector<PoolUsage> pool_uses;
    if (queue.obstacle || queue.is_light) return pool_uses;
    if (!queue.uses_gpu()) {
        const double cpus = pools[cpu_pool].instances;
        const double width = std::min(queue.cpus, cpus);
        if (cpus > 0) pool_uses.push_back({cpu_pool, width, std::floor(cpus / width + 1e-6)});
        return pool_uses;
    }
    for (int card = 0; card < std::ssize(cards); ++card) {
        const Fit& fit = queue.fits[card];
        if (!fit.is_usable() || pools[pools.by_card[card][queue.project]].instances <= 0) continue;
        // Where apps do not mix, a short batch takes the whole slice all the same.
        pool_uses.push_back({pools.by_card[card][queue.project],
                             1.0 / (cards[card].mixes() ? fit.full_batch : fit.batch),
                             static_cast<double>(fit.batch)});
    }
    return pool_uses;
}

ProjectPriorities priorities_of(const State& state) {
    ProjectPriorities priorities;
    for (const Project& project : state.projects) {
        priorities.add(project.rec, project.resource_share);
    }
    return priorities;
}

bool goes_by_priority(const Pool& pool, std::span<const Card> cards) {
    return pool.card < 0 || (!cards[pool.card].is_split() && cards[pool.card].asked.is_zero());
}

std::vector<double> parts_of(const Pool& pool, const std::vector<bool>& compete,
                             std::span<const Card> cards, const State& state) {
    std::vector<double> parts(compete.size());
    if (goes_by_priority(pool, cards)) {
        for (std::size_t i = 0; i < parts.size(); ++i) {
            if (compete[i]) parts[i] = state.projects[i].resource_share;
        }
    } else {
        const Card& card = cards[pool.card];
        const std::vector<Claim> claims = claims_of(state, compete);
        for (const Allotment& each : apportion(card.part, card.settings, claims)) {
            const auto i =
                std::ranges::find(claims, each.project_url, &Claim::project_url) - claims.begin();
            const bool is_backup = claims[i].resource_share <= 0 && !card.rules[i].percent;
            if (compete[i] && !is_backup) parts[i] = each.share.fraction();
        }
    }
    const double total = std::accumulate(parts.begin(), parts.end(), 0.0);
    for (double& part : parts) part = total > 0 ? part / total : 0;
    return parts;
}

}  // namespace divvy
