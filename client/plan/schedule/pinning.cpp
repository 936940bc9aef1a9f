#include "plan/schedule/pinning.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "plan/limits/capacity.h"

namespace divvy {
namespace {

struct Tenant {
    Placement* placement = nullptr;
    int threads = 1;                         // for a GPU task, whole cores
    std::optional<int> node;                 // that it should be near
    std::vector<int> held;                   // cores, as it runs now
    std::vector<std::pair<int, int>> taken;  // cores, and how many threads of each

    bool feeds_gpu() const { return placement->assignment.has_value(); }
    bool suspensions(int core) const { return std::ranges::count(held, core) > 0; }
};

class Cores {
public:
    Cores(const Topology& topology, std::span<const Tenant> tenants)
        : cores_{topology.cores}, uses_(topology.cores.size()) {
        for (const Tenant& tenant : tenants) {
            for (const int core : tenant.held) ++uses_[core].holders;
        }
    }

    // Takes only what it holds already, and only cores that nothing else has taken.
    void keep(Tenant& tenant) {
        for (const int core : tenant.held) {
            if (tenant.threads > 0 && uses_[core].tenants == 0) take(tenant, core);
        }
    }

    void house(Tenant& tenant) {
        while (tenant.threads > 0 && tenant.taken.size() < cores_.size()) {
            int best = -1;
            for (int core = 0; core < std::ssize(cores_); ++core) {
                if (std::ranges::count(tenant.taken, core, &std::pair<int, int>::first) > 0)
                    continue;
                if (best < 0 || cost(tenant, core) < cost(tenant, best)) best = core;
            }
            take(tenant, best);
        }
    }

    // A task that has a core to itself gets all of its threads.
    std::vector<int> threads_of(const Tenant& tenant) {
        std::vector<int> threads;
        for (const auto& [core, count] : tenant.taken) {
            const std::vector<int>& all = cores_[core].threads;
            const std::size_t given = uses_[core].tenants == 1 ? all.size() : count;
            for (std::size_t i = 0; i < given; ++i)
                threads.push_back(all[uses_[core].dealt++ % all.size()]);
        }
        std::ranges::sort(threads);
        return threads;
    }

private:
    struct Use {
        int holders = 0;
        int tenants = 0;
        int threads = 0;
        bool feeds_gpu = false;
        std::size_t dealt = 0;
    };

    int size_of(int core) const { return static_cast<int>(cores_[core].threads.size()); }

    std::tuple<int, bool, bool, bool, bool, int, int> cost(const Tenant& tenant, int core) const {
        const Use& use = uses_[core];
        return {use.threads / size_of(core),
                use.feeds_gpu,
                use.tenants > 0,
                tenant.node && *tenant.node != cores_[core].node,
                !tenant.suspensions(core),
                use.holders,
                -size_of(core)};
    }

    void take(Tenant& tenant, int core) {
        Use& use = uses_[core];
        const int room = size_of(core) - use.threads % size_of(core);
        const int threads = tenant.feeds_gpu() ? size_of(core) : std::min(tenant.threads, room);
        tenant.threads -= tenant.feeds_gpu() ? 1 : threads;
        tenant.taken.emplace_back(core, threads);
        if (!tenant.node) tenant.node = cores_[core].node;
        ++use.tenants;
        use.threads += threads;
        use.feeds_gpu = use.feeds_gpu || tenant.feeds_gpu();
    }

    const std::vector<Core>& cores_;
    std::vector<Use> uses_;
};

std::optional<int> node_of(const GpuAssignment& assignment, const World& world) {
    const std::map<std::string, int>& nodes = world.state.host.topology.device_nodes;
    const auto node = nodes.find(gpu_with_id(world.gpus, assignment.gpu_id)->device.pci_address);
    return node == nodes.end() ? std::nullopt : std::optional{node->second};
}

std::vector<int> cores_of(const std::vector<int>& threads, const Topology& topology) {
    std::vector<int> cores;
    for (int core = 0; core < std::ssize(topology.cores); ++core) {
        const std::vector<int>& own = topology.cores[core].threads;
        if (std::ranges::find_first_of(own, threads) != own.end()) cores.push_back(core);
    }
    return cores;
}

std::vector<Tenant> tenants_of(std::span<Placement> placements, const World& world) {
    const Topology& topology = world.state.host.topology;
    std::map<TaskId, const Run*> runs;
    for (const Run& run : world.runs) runs[run.placement.task] = &run;
    std::vector<Tenant> tenants;
    for (Placement& placement : placements) {
        if (!placement.assignment && placement.cpu_count <= 0) continue;
        Tenant& tenant = tenants.emplace_back(Tenant{&placement});
        tenant.threads = placement.assignment ? cores_for(placement.cpu_count, topology)
                                              : static_cast<int>(std::ceil(placement.cpu_count));
        if (placement.assignment) tenant.node = node_of(*placement.assignment, world);
        if (const auto run = runs.find(placement.task); run != runs.end()) {
            tenant.held = cores_of(run->second->placement.cpus, topology);
        }
    }
    std::ranges::sort(tenants, {}, [](const Tenant& each) {
        return std::tuple<bool, int, const TaskId&>{!each.feeds_gpu(), -each.threads,
                                                    each.placement->task};
    });
    return tenants;
}

void confine_squeezed(std::span<Placement> placements, const Topology& topology) {
    for (Placement& placement : placements) {
        if (!placement.is_squeezed) continue;
        std::vector<int> threads = topology.threads();
        const auto count = static_cast<std::size_t>(placement.cpu_count);
        if (count >= threads.size()) continue;
        // One thread of each core comes before any sibling.
        std::map<int, std::size_t> place_in_core;
        for (const Core& core : topology.cores) {
            for (std::size_t i = 0; i < core.threads.size(); ++i)
                place_in_core[core.threads[i]] = i;
        }
        std::ranges::stable_sort(threads, {}, [&](int thread) { return place_in_core[thread]; });
        threads.resize(count);
        std::ranges::sort(threads);
        placement.cpus = threads;
    }
}

}  // namespace

void pin(std::span<Placement> placements, const World& world) {
    const Topology& topology = world.state.host.topology;
    if (topology.cores.empty()) return;
    if (!world.config.policy.pin_cpus) return confine_squeezed(placements, topology);

    std::vector<Tenant> tenants = tenants_of(placements, world);
    Cores cores{topology, tenants};
    const auto first_single = std::ranges::find_if(
        tenants, [](const Tenant& each) { return !each.feeds_gpu() && each.threads == 1; });
    for (Tenant& tenant : std::span{tenants.begin(), first_single}) cores.house(tenant);
    for (Tenant& tenant : std::span{first_single, tenants.end()}) cores.keep(tenant);
    for (const bool has_home : {true, false}) {
        for (Tenant& tenant : tenants) {
            if (tenant.held.empty() != has_home) cores.house(tenant);
        }
    }
    for (const Tenant& tenant : tenants) tenant.placement->cpus = cores.threads_of(tenant);
}

}  // namespace divvy
