#include "plan/work_fetch/gaps.h"

#include <algorithm>
#include <cmath>

namespace divvy {
namespace {

constexpr double rounding = 1e-6;

bool is_left_idle(int card, const Plan& plan, const Workload& load, const World& world) {
    const auto is_on_it = [&](const Placement& placement) {
        return placement.assignment && placement.assignment->is_on(load.cards[card].gpu->id);
    };
    const bool is_open = !load.cards[card].senses.is_awaited && load.cards[card].may_try_alone();
    return is_open && !plan.gpus[card].boinc_part.share.is_zero() &&
           std::ranges::none_of(plan.placements, is_on_it) &&
           std::ranges::none_of(world.runs, is_on_it, &Run::placement);
}

}  // namespace

Gaps::Gaps(const Plan& plan, const Forecast& ahead, const World& world)
    : ahead_{ahead}, memory_{plan.idle_memory}, outlooks_(ahead.load.queues.size()) {
    bool has_unforeseen = false;
    for (const Pool& pool : ahead.pools.all) {
        const double foreseen = ahead.spare[at_once].instances[idle_.size()];
        const double idle = pool.card < 0                                      ? plan.idle_cpus
                            : is_left_idle(pool.card, plan, ahead.load, world) ? pool.instances
                                                                               : 0;
        idle_.push_back(idle > foreseen + rounding ? idle : 0);
        has_unforeseen = has_unforeseen || idle_.back() > 0;
    }
    if (has_unforeseen) look_at_tasks(plan, world);
}

// A task that is downloading will take its place soon.
void Gaps::look_at_tasks(const Plan& plan, const World& world) {
    const Workload& load = ahead_.load;
    for (const std::vector<Candidate>& tasks : load.tasks) {
        for (const Candidate& task : tasks) {
            const Queue& queue = load.queues[task.queue];
            Outlook& outlook = outlooks_[task.queue];
            outlook.waiting += task.is_ready ? 1 : 0;
            outlook.memory = expected_memory(task, queue);
            if (!task.is_due || task.is_ready) continue;
            for (const PoolUsage& use : ahead_.flows[task.queue].pool_uses) {
                if (fits(queue, use)) idle_[use.pool] -= use.footprint;
            }
        }
    }
    for (const Placement& placement : plan.placements) {
        const Project& project = *world.state.project(placement.task.project_url);
        const AppVersion& version = *project.version_of(*project.task(placement.task.name));
        const int first = load.first_queue[&project - world.state.projects.data()];
        --outlooks_[first + project.position_of(version)].waiting;
    }
}

bool Gaps::fits(const Queue& queue, const PoolUsage& use) const {
    const int card = ahead_.pools[use.pool].card;
    if (card >= 0 && (queue.fits[card].pause || queue.cards_needed > 1)) return false;
    if (use.footprint > idle_[use.pool] + rounding) return false;
    return queue.app < 0 || outlooks_[&queue - ahead_.load.queues.data()].memory <= memory_;
}

double Gaps::open_to(const Offer& offer) const {
    const Queue& queue = *offer.queue;
    const Outlook outlook =
        queue.app < 0 ? Outlook{} : outlooks_[&queue - ahead_.load.queues.data()];
    if (outlook.waiting > 0) return 0;
    double instances = 0;
    for (const PoolUsage& use : offer.pool_uses) {
        if (fits(queue, use))
            instances += use.footprint * std::floor(idle_[use.pool] / use.footprint + rounding);
    }
    if (outlook.memory <= Bytes{}) return instances;
    const std::int64_t in_memory = memory_.count / outlook.memory.count;
    return std::clamp(static_cast<double>(in_memory) * offer.flow->footprint, 0.0, instances);
}

void Gaps::fill(const Offer& offer, double instances) {
    instances = std::clamp(instances, 0.0, open_to(offer));
    for (const PoolUsage& use : offer.pool_uses) {
        const double taken = std::clamp(idle_[use.pool], 0.0, instances);
        idle_[use.pool] -= taken;
        instances -= taken;
    }
}

}  // namespace divvy
