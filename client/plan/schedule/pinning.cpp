#include "plan/schedule/pinning.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "plan/limits/capacity.h"

namespace divvy {
namespace {

struct PinnedTask {
    Placement* placement = nullptr;
    int threads = 1;                         // still to be assigned; whole cores for a GPU task
    std::optional<int> node;                 // the NUMA node that it should be near
    std::vector<int> held;                   // the cores that it runs on now
    std::vector<std::pair<int, int>> taken;  // cores, and how many threads of each

    bool feeds_gpu() const { return placement->assignment.has_value(); }
    bool runs_on(int core) const { return std::ranges::count(held, core) > 0; }
};

class Cores {
public:
    Cores(const Topology& topology, std::span<const PinnedTask> tasks)
        : cores_{topology.cores}, uses_(topology.cores.size()) {
        for (const PinnedTask& task : tasks) {
            for (const int core : task.held) ++uses_[core].holders;
        }
    }

    // Takes those of the task's present cores that no other task has taken.
    void keep(PinnedTask& task) {
        for (const int core : task.held) {
            if (task.threads > 0 && uses_[core].tasks == 0) take(task, core);
        }
    }

    void assign(PinnedTask& task) {
        while (task.threads > 0 && task.taken.size() < cores_.size()) {
            int best = -1;
            for (int core = 0; core < std::ssize(cores_); ++core) {
                if (std::ranges::count(task.taken, core, &std::pair<int, int>::first) > 0) continue;
                if (best < 0 || cost(task, core) < cost(task, best)) best = core;
            }
            take(task, best);
        }
    }

    // A task that has a core to itself gets all of its threads.
    std::vector<int> threads_of(const PinnedTask& task) {
        std::vector<int> threads;
        for (const auto& [core, count] : task.taken) {
            const std::vector<int>& all = cores_[core].threads;
            const std::size_t given = uses_[core].tasks == 1 ? all.size() : count;
            for (std::size_t i = 0; i < given; ++i)
                threads.push_back(all[uses_[core].dealt++ % all.size()]);
        }
        std::ranges::sort(threads);
        return threads;
    }

private:
    struct Use {
        int holders = 0;
        int tasks = 0;
        int threads = 0;
        bool feeds_gpu = false;
        std::size_t dealt = 0;
    };

    int size_of(int core) const { return static_cast<int>(cores_[core].threads.size()); }

    // The smallest cost is the best core.
    std::tuple<int, bool, bool, bool, bool, int, int> cost(const PinnedTask& task, int core) const {
        const Use& use = uses_[core];
        return {use.threads / size_of(core),
                use.feeds_gpu,
                use.tasks > 0,
                task.node && *task.node != cores_[core].node,
                !task.runs_on(core),
                use.holders,
                -size_of(core)};
    }

    void take(PinnedTask& task, int core) {
        Use& use = uses_[core];
        const int room = size_of(core) - use.threads % size_of(core);
        const int threads = task.feeds_gpu() ? size_of(core) : std::min(task.threads, room);
        task.threads -= task.feeds_gpu() ? 1 : threads;
        task.taken.emplace_back(core, threads);
        if (!task.node) task.node = cores_[core].node;
        ++use.tasks;
        use.threads += threads;
        use.feeds_gpu = use.feeds_gpu || task.feeds_gpu();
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

std::vector<PinnedTask> tasks_to_pin(std::span<Placement> placements, const World& world) {
    const Topology& topology = world.state.host.topology;
    std::map<TaskId, const Run*> runs;
    for (const Run& run : world.runs) runs[run.placement.task] = &run;
    std::vector<PinnedTask> tasks;
    for (Placement& placement : placements) {
        if (!placement.assignment && placement.cpu_count <= 0) continue;
        PinnedTask& task = tasks.emplace_back(PinnedTask{&placement});
        task.threads = placement.assignment ? cores_for(placement.cpu_count, topology)
                                            : static_cast<int>(std::ceil(placement.cpu_count));
        if (placement.assignment) task.node = node_of(*placement.assignment, world);
        if (const auto run = runs.find(placement.task); run != runs.end()) {
            task.held = cores_of(run->second->placement.cpus, topology);
        }
    }
    std::ranges::sort(tasks, {}, [](const PinnedTask& each) {
        return std::tuple<bool, int, const TaskId&>{!each.feeds_gpu(), -each.threads,
                                                    each.placement->task};
    });
    return tasks;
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

    std::vector<PinnedTask> tasks = tasks_to_pin(placements, world);
    Cores cores{topology, tasks};
    const auto first_single = std::ranges::find_if(
        tasks, [](const PinnedTask& each) { return !each.feeds_gpu() && each.threads == 1; });
    for (PinnedTask& task : std::span{tasks.begin(), first_single}) cores.assign(task);
    for (PinnedTask& task : std::span{first_single, tasks.end()}) cores.keep(task);
    for (const bool is_pinned : {true, false}) {
        for (PinnedTask& task : tasks) {
            if (task.held.empty() != is_pinned) cores.assign(task);
        }
    }
    for (const PinnedTask& task : tasks) task.placement->cpus = cores.threads_of(task);
}

}  // namespace divvy
