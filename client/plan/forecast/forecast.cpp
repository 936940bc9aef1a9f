#include "plan/forecast/forecast.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "plan/forecast/deadlines.h"
#include "plan/limits/capacity.h"

namespace divvy {
namespace {

void measure_tasks(bool on_gpus, const World& world, Forecast& ahead) {
    const Workload& load = ahead.load;
    std::vector<double> memory(load.queues.size());
    std::vector<const Task*> last(load.queues.size());
    for (const std::vector<Candidate>& tasks : load.tasks) {
        for (const Candidate& task : tasks) {
            const Queue& queue = load.queues[task.queue];
            if (!task.is_due || queue.uses_gpu() != on_gpus) continue;
            Flow& flow = ahead.flows[task.queue];
            const Seconds time = task.remaining / flow.pace;
            flow.work += time;
            for (const Horizon horizon : horizons) {
                const Seconds span = ahead.spans[horizon];
                flow.busy[horizon] += time < span ? time / span : 1;
            }
            memory[task.queue] += static_cast<double>(expected_memory(task, queue).count);
            last[task.queue] = task.task;
            if (!task.has_begun) continue;
            for (const int card : own_cards(*task.task, queue, load.cards)) ++flow.staying[card];
        }
    }
    const auto limit = static_cast<double>(memory_for_tasks(world).count);
    for (std::size_t i = 0; i < last.size(); ++i) {
        if (last[i] == nullptr) continue;
        Flow& flow = ahead.flows[i];
        flow.time_allowed = last[i]->deadline - last[i]->received;
        flow.time_left = last[i]->deadline - world.now;
        if (memory[i] <= 0) continue;
        flow.most_at_once = std::min(
            flow.most_at_once, std::max(1.0, std::floor(limit * flow.busy[at_once] / memory[i])));
    }
}

// Assigns the queues' work to the pools in fractions of tasks, within the concurrency limits.
class FluidSim {
public:
    FluidSim(const Forecast& ahead, const World& world, Horizon horizon)
        : ahead_{ahead}, horizon_{horizon} {
        constexpr int no_limit = std::numeric_limits<int>::max();
        for (const Pool& pool : ahead.pools.all) spare.instances.push_back(pool.instances);
        spare.holders.assign(spare.instances.size(), -1);
        spare.is_awaited.resize(spare.instances.size());
        for (const Application& app : ahead.load.apps) {
            app_room_.push_back(app.max_concurrent.value_or(no_limit));
        }
        for (const Project& project : world.state.projects) {
            project_room_.push_back(project.app_config.max_concurrent.value_or(no_limit));
        }
    }

    // Returns how many of the queue's tasks found room.
    double fill(int index) {
        const Queue& queue = ahead_.load.queues[index];
        const Flow& flow = ahead_.flows[index];
        const int pieces = std::max(1, queue.cards_needed);
        const double tasks = std::min({flow.busy[horizon_], flow.most_at_once, app_room_[queue.app],
                                       project_room_[queue.project]});
        const double unbound = pieces * flow.busy[at_once] -
                               std::accumulate(flow.staying.begin(), flow.staying.end(), 0);
        double left = tasks * pieces;
        // Tasks that must stay on a card are placed first, as the others can go elsewhere.
        std::vector<double> filled(flow.pool_uses.size());
        for (const double mobile : {0.0, unbound}) {
            for (std::size_t i = 0; i < filled.size() && left > 0; ++i) {
                const PoolUsage& use = flow.pool_uses[i];
                const int card = ahead_.pools[use.pool].card;
                const double reach = mobile + (card < 0 ? 0 : flow.staying[card]);
                const double taken =
                    take(use, queue.app, std::min(left, std::min(reach, use.most) - filled[i]));
                filled[i] += taken;
                left -= taken;
            }
        }
        const double placed = tasks - left / pieces;
        app_room_[queue.app] -= placed;
        project_room_[queue.project] -= placed;
        return placed;
    }

    Spare spare;

private:
    double take(const PoolUsage& use, int app, double tasks) {
        const int card = ahead_.pools[use.pool].card;
        int& holder = spare.holders[use.pool];
        if (tasks <= 0) return 0;
        if (holder >= 0 && holder != app) {
            spare.is_awaited[use.pool] = true;
            return 0;
        }
        const double taken = std::min(tasks, spare.instances[use.pool] / use.footprint);
        spare.instances[use.pool] -= taken * use.footprint;
        if (horizon_ == at_once && card >= 0 && !ahead_.load.cards[card].mixes()) holder = app;
        return taken;
    }

    const Forecast& ahead_;
    Horizon horizon_;
    std::vector<double> app_room_;
    std::vector<double> project_room_;
};

// Queues that can use the fewest pools are placed first.
std::vector<int> fill_order(bool on_gpus, const Forecast& ahead) {
    std::vector<int> order;
    for (int i = 0; i < std::ssize(ahead.flows); ++i) {
        if (ahead.load.queues[i].uses_gpu() == on_gpus && ahead.flows[i].has_work()) {
            order.push_back(i);
        }
    }
    std::ranges::sort(order, {}, [&](int i) {
        return std::pair{ahead.flows[i].pool_uses.size(), i};
    });
    return order;
}

// Apps that take turns on a card may need different numbers of CPUs. Each is tried with the first
// turn, and the results are weighted by resource share.
double mean_cpus_left(std::vector<int> order, const Forecast& ahead, const World& world) {
    if (order.empty()) return usable_cpus(world);
    const auto project_of = [&](int queue) { return ahead.load.queues[queue].project; };
    double total = 0;
    double weights = 0;
    for (std::size_t turn = 0; turn < order.size(); ++turn) {
        FluidSim sim{ahead, world, at_once};
        FeederCpus feed;
        for (const int queue : order) {
            feed.add(ahead.load.queues[queue].cpus, world.state.host.topology,
                     static_cast<int>(std::lround(sim.fill(queue))));
        }
        const int project = project_of(order.front());
        const double weight = std::max(world.state.projects[project].resource_share, 1e-6) /
                              static_cast<double>(std::ranges::count(order, project, project_of));
        total += weight * cpus_left_by(feed, world);
        weights += weight;
        std::rotate(order.begin(), order.begin() + 1, order.end());
    }
    return total / weights;
}

// A CPU that is free for only a part of the time counts as a slower one, unless that part is small.
void size_cpu_pool(Pool& pool, double mean) {
    pool.instances = std::max(0.0, std::ceil(mean - 0.25));
    if (mean > 0 && mean < pool.instances - 1e-9) pool.pace *= mean / pool.instances;
}

void add_flows(bool on_gpus, const World& world, Forecast& ahead) {
    for (std::size_t i = 0; i < ahead.flows.size(); ++i) {
        const Queue& queue = ahead.load.queues[i];
        if (queue.uses_gpu() == on_gpus) {
            ahead.flows[i] = flow_for(queue, ahead.pools, ahead.load.cards);
        }
    }
    measure_tasks(on_gpus, world, ahead);
}

// GPU tasks come first, and CPU tasks get what they leave.
Forecast forecast_with(Leeway leeway, const World& world) {
    const Preferences& preferences = world.preferences;
    Forecast ahead{.load = gather_workload(world, leeway),
                   .spans = {Seconds{0}, preferences.work_buffer,
                             preferences.work_buffer + preferences.extra_work_buffer}};
    ahead.pools = pools_of(ahead.load, world);
    ahead.flows.resize(ahead.load.queues.size());
    ByHorizon<FluidSim> sims{FluidSim{ahead, world, at_once}, FluidSim{ahead, world, to_low_mark},
                             FluidSim{ahead, world, to_high_mark}};

    add_flows(true, world, ahead);
    const std::vector<int> gpu_order = fill_order(true, ahead);
    for (FluidSim& sim : sims) {
        for (const int queue : gpu_order) sim.fill(queue);
    }

    size_cpu_pool(ahead.pools.all[cpu_pool], mean_cpus_left(gpu_order, ahead, world));
    add_flows(false, world, ahead);
    const std::vector<int> order = fill_order(false, ahead);
    for (const Horizon horizon : horizons) {
        sims[horizon].spare.instances[cpu_pool] = ahead.pools[cpu_pool].instances;
        for (const int queue : order) sims[horizon].fill(queue);
        ahead.spare[horizon] = std::move(sims[horizon].spare);
    }
    weigh_deadlines(ahead, world);
    return ahead;
}

// A trial slows the tasks on its card, and may take a CPU from the others.
Leeway leeway_in(const Forecast& ahead) {
    bool has_trial = false;
    Pressure pressure = Pressure::none;
    for (std::size_t i = 0; i < ahead.flows.size(); ++i) {
        const Queue& queue = ahead.load.queues[i];
        has_trial = has_trial || (ahead.flows[i].has_work() &&
                                  std::ranges::any_of(queue.fits, &Fit::is_on_trial));
        const Pressure own = ahead.flows[i].pressure;
        if (queue.uses_gpu()) pressure = std::max(pressure, own);
        if (own >= Pressure::pressing) pressure = std::max(pressure, Pressure::at_risk);
    }
    if (!has_trial || pressure == Pressure::none) return Leeway::ample;
    return pressure == Pressure::at_risk ? Leeway::little : Leeway::none;
}

}  // namespace

bool Flow::is_in(int pool) const {
    return std::ranges::find(pool_uses, pool, &PoolUsage::pool) != pool_uses.end();
}

bool Flow::shares_a_pool(std::span<const PoolUsage> uses) const {
    return std::ranges::any_of(uses, [&](const PoolUsage& use) { return is_in(use.pool); });
}

Flow flow_for(const Queue& queue, const Pools& pools, std::span<const Card> cards) {
    Flow flow{.pool_uses = pool_uses_of(queue, pools, cards)};
    if (queue.uses_gpu()) flow.staying.resize(cards.size());
    if (queue.is_light) flow.most_at_once = std::numeric_limits<int>::max();
    if (flow.pool_uses.empty()) return flow;
    const int pieces = std::max(1, queue.cards_needed);
    double footprint = 0;
    double pace = 0;
    for (const PoolUsage& use : flow.pool_uses) {
        footprint += use.footprint;
        pace += pools[use.pool].pace;
        flow.most_at_once += use.most / pieces;
    }
    flow.footprint = pieces * footprint / static_cast<double>(flow.pool_uses.size());
    flow.pace = queue.network_part * pace / static_cast<double>(flow.pool_uses.size());
    return flow;
}

std::vector<bool> projects_with_work_in(int pool, const Forecast& ahead) {
    std::vector<bool> has_work(ahead.load.tasks.size());
    for (std::size_t i = 0; i < ahead.flows.size(); ++i) {
        const Flow& flow = ahead.flows[i];
        if (flow.has_work() && flow.is_in(pool)) has_work[ahead.load.queues[i].project] = true;
    }
    return has_work;
}

double within_app_limit(double tasks, const Queue& queue, const Workload& load) {
    if (queue.app < 0) return tasks;
    const std::optional<int>& most = load.apps[queue.app].max_concurrent;
    return most ? std::min<double>(tasks, *most) : tasks;
}

Forecast forecast(const World& world) {
    Forecast ahead = forecast_with(Leeway::ample, world);
    const Leeway leeway = leeway_in(ahead);
    return leeway == Leeway::ample ? std::move(ahead) : forecast_with(leeway, world);
}

}  // namespace divvy
