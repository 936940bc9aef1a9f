#include "plan/limits/capacity.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace divvy {
namespace {

int threads_in_widest_core(const Topology& topology) {
    std::size_t most = 1;
    for (const Core& core : topology.cores) most = std::max(most, core.threads.size());
    return static_cast<int>(most);
}

Bytes part_of_memory(const Host& host, Share part) {
    if (host.memory <= Bytes{}) return {std::numeric_limits<std::int64_t>::max()};
    return host.memory.times(part.fraction());
}

// A quarter of a CPU is not worth a whole one: CPU tasks run at a lower priority and yield it.
int whole_cpus(double cpus) {
    return static_cast<int>(std::clamp(std::ceil(cpus - 0.25 - 1e-9), 0.0, 1e6));
}

}  // namespace

int usable_cpus(const World& world) {
    const int ncpus = world.config.options.ncpus;
    const std::int64_t cpus = ncpus > 0 ? ncpus : world.state.host.cpus;
    const Share limit = world.preferences.cpu_limit.when(world.desktop.is_in_use);
    return std::max(1, static_cast<int>(cpus * limit.millionths() / Share::scale));
}

Share cpu_duty(const World& world) {
    return world.preferences.cpu_duty.when(world.desktop.is_in_use);
}

int cores_for(double task_cpus, const Topology& topology) {
    if (whole_cpus(task_cpus) <= 1) return 1;
    const int width = threads_in_widest_core(topology);
    return (whole_cpus(task_cpus) + width - 1) / width;
}

void FeederCpus::add(double task_cpus, const Topology& topology, int tasks) {
    cpus += tasks * task_cpus;
    cores += tasks * cores_for(task_cpus, topology);
}

int cpus_left_by(const FeederCpus& feed, const World& world) {
    const Topology& topology = world.state.host.topology;
    const int usable = usable_cpus(world);
    int left = usable - whole_cpus(feed.cpus);
    if (world.config.policy.pin_cpus && !topology.cores.empty()) {
        const auto threads = static_cast<int>(topology.threads().size());
        const int taken = std::min(threads, feed.cores * threads_in_widest_core(topology));
        left = std::min(left, std::max(usable, threads) - taken);
    }
    return std::max(0, left);
}

Bytes memory_for_tasks(const World& world) {
    const Preferences& preferences = world.preferences;
    return part_of_memory(world.state.host, world.desktop.is_in_use
                                                ? preferences.memory_limit_in_use
                                                : preferences.memory_limit);
}

Bytes most_memory_for_tasks(const Host& host, const Preferences& preferences) {
    return part_of_memory(host,
                          std::max(preferences.memory_limit, preferences.memory_limit_in_use));
}

// A preference that is larger than the whole disk cannot be meant for it.
Bytes disk_reserve(const Host& host, const Preferences& preferences) {
    constexpr Bytes least{16 << 20};
    return preferences.least_disk_free < host.disk_total
               ? std::max(least, preferences.least_disk_free)
               : least;
}

Bytes disk_for_projects(const State& state, const Preferences& preferences) {
    const Host& host = state.host;
    if (host.disk_total <= Bytes{}) return {std::numeric_limits<std::int64_t>::max()};
    Bytes most{state.disk_used.count + host.disk_free.count - preferences.least_disk_free.count};
    most = std::min(most, host.disk_total.times(preferences.most_of_disk.fraction()));
    if (preferences.most_disk > Bytes{}) most = std::min(most, preferences.most_disk);
    return std::max(most, Bytes{});
}

Bytes disk_for_project(Bytes used, const State& state, const Preferences& preferences) {
    const std::int64_t left = disk_for_projects(state, preferences).count - state.disk_used.count;
    return std::max(Bytes{}, used + Bytes{left / std::ssize(state.projects)});
}

}  // namespace divvy
