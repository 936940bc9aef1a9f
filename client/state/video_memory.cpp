#include "state/video_memory.h"

#include <algorithm>
#include <cmath>

namespace divvy {

// Too low a figure fails a task, so it rises at once and falls slowly.
Effects apply(State& state, const VideoMemorySeen& event, Time /*now*/) {
    Project* const project = state.project(event.task.project_url);
    Task* const task = project == nullptr ? nullptr : project->task(event.task.name);
    const AppVersion* version = task == nullptr ? nullptr : project->version_of(*task);
    if (version == nullptr && project != nullptr && event.build)
        version = project->version_of(*event.build);
    if (version == nullptr) return {};
    if (Progress* const progress = task == nullptr ? nullptr : task->progress())
        progress->tally.video_memory = std::max(progress->tally.video_memory, event.peak);
    AppVersionStats& stats = project->stats_for(*version);
    if (version->version_num > stats.video_memory_version) {
        stats.video_memory.clear();
        stats.video_memory_version = version->version_num;
    }
    stats.to_measure_alone.erase(event.gpu_id);
    const auto seen = static_cast<double>(event.peak.count);
    const auto [entry, is_new] = stats.video_memory.try_emplace(event.gpu_id, seen);
    double& known = entry->second;
    if (!is_new && seen <= known) {
        if (event.is_final) known = std::lerp(known, seen, 0.2);
        return {};
    }
    known = seen;
    return {.saves_version_stats = is_new, .replan = When::now};
}

std::optional<Bytes> measured_video_memory(const AppVersion& version, const AppVersionStats* stats,
                                           const std::string& gpu_id) {
    if (stats == nullptr || version.version_num > stats->video_memory_version) return std::nullopt;
    const auto found = stats->video_memory.find(gpu_id);
    if (found == stats->video_memory.end()) return std::nullopt;
    return Bytes{1}.times(std::clamp(found->second, 0.0, 1e15));
}

}  // namespace divvy
