#include "state/rules/estimates.h"

#include <algorithm>
#include <cmath>

namespace divvy {
namespace {

std::optional<double> learned_speed(const AppVersionStats* stats, std::string_view device) {
    if (stats == nullptr) return std::nullopt;
    const auto found = stats->speeds.find(device);
    return found != stats->speeds.end() && found->second > 0 ? std::optional{found->second}
                                                             : std::nullopt;
}

// Too low a figure costs a deadline or the computer's memory, so it rises faster than it falls.
double follow(double known, double seen) {
    return std::lerp(known, seen, seen > known ? 0.5 : 0.2);
}

}  // namespace

double rate_of(const Gpu& gpu, bool fp64) {
    const Device& device = gpu.device;
    if (fp64 && device.double_flops) return *device.double_flops;
    return std::max(1.0, device.single_flops.value_or(gpu.peak_flops()));
}

double speed_on(const Gpu& gpu, std::span<const Gpu> all, const AppVersion& version,
                const AppVersionStats* stats, bool fp64) {
    if (const std::optional<double> own = learned_speed(stats, gpu.id)) return *own;
    double best = rate_of(gpu, fp64);
    for (const Gpu& other : all) {
        if (other.type != gpu.type || !other.is_used() || (fp64 && other.has_fp64() == false)) {
            continue;
        }
        if (const std::optional<double> theirs = learned_speed(stats, other.id)) {
            return *theirs * rate_of(gpu, fp64) / rate_of(other, fp64);
        }
        best = std::max(best, rate_of(other, fp64));
    }
    return version.speed() * rate_of(gpu, fp64) / best;
}

double speed_on_cpu(const AppVersion& version, const AppVersionStats* stats) {
    return learned_speed(stats, cpu_resource).value_or(version.speed());
}

Seconds remaining_runtime(const Effort& effort, Seconds estimate, bool is_exact) {
    const double done = std::min(effort.fraction_done, 1.0);
    if (done <= 0) return std::max(estimate - effort.elapsed, effort.elapsed / 10);
    if (is_exact) return effort.elapsed * (1 - done) / done;
    return (1 - done) * (effort.elapsed + (1 - done) * estimate);
}

double cpus_for(const AppVersion& version, const Usage& usage, const AppVersionStats* stats) {
    if (!version.gpu) return usage.cpus > 0 ? std::max(usage.cpus, 0.01) : 1;
    if (stats == nullptr || !stats->cpu_use) return usage.cpus;
    return std::max(*stats->cpu_use, usage.cpus_are_users_choice ? usage.cpus : 0);
}

void learn_from(Project& project, const Task& task, std::string_view device) {
    // Memory is sampled, so a short task's peak may have gone unseen.
    constexpr Seconds enough_for_memory{60};
    const AppVersion* const version = project.version_of(task);
    if (version == nullptr) return;
    AppVersionStats& stats = project.stats_for(*version);
    if (task.demand.operations > 0 && task.final_elapsed > Seconds{0}) {
        const double pace = task.final_elapsed.count() / task.demand.operations;
        // The first is held near the server's figure, in case that task ended early.
        const std::optional<double> known = learned_speed(&stats, device);
        stats.speeds[std::string{device}] =
            1 / (known ? follow(1 / *known, pace) : std::max(pace, 0.1 / version->speed()));
    }
    if (task.demand.memory > Bytes{} && task.final_peak_memory > Bytes{} &&
        task.final_elapsed >= enough_for_memory) {
        const double part = static_cast<double>(task.final_peak_memory.count) /
                            static_cast<double>(task.demand.memory.count);
        stats.memory_part = std::max(part, follow(stats.memory_part.value_or(part), part));
    }
}

bool learn_cpu_use(AppVersionStats& stats, double cpus) {
    constexpr double noise = 0.1;
    if (stats.cpu_use && std::abs(cpus - *stats.cpu_use) < noise) return false;
    stats.cpu_use = follow(stats.cpu_use.value_or(cpus), cpus);
    return true;
}

}  // namespace divvy
