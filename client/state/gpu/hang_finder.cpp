#include "state/gpu/hang_finder.h"

#include <algorithm>
#include <utility>

#include "state/gpu/hangs.h"

namespace divvy {
namespace {

Seconds hang_limit_of(const Run& run, const World& world) {
    const GpuAssignment& own = *run.placement.assignment;
    const Gpu* const gpu = gpu_with_id(world.gpus, own.gpu_id);
    if (gpu == nullptr) return never.time_since_epoch();
    const auto tasks_in_lane = std::ranges::count_if(world.runs, [&](const Run& other) {
        const std::optional<GpuAssignment>& theirs = other.placement.assignment;
        return theirs && theirs->gpu_id == own.gpu_id && theirs->lane == own.lane;
    });
    const Project& project = *world.state.project(run.placement.task.project_url);
    const std::string& app = project.workunit_of(*project.task(run.placement.task.name))->app_name;
    return hang_limit(world.settings_of(*gpu), *gpu, own.lane.units,
                      static_cast<int>(tasks_in_lane),
                      hangs_of(world.state, project.url, app, gpu->id, world.now));
}

}  // namespace

std::vector<HangFinder::Hang> HangFinder::find(std::span<const KernelSample> samples,
                                               const World& world, Seconds now) {
    constexpr Seconds longest_interval{5};
    const Seconds interval = now - std::exchange(looked_at_, now);
    std::map<TaskId, Seconds> excused;
    std::map<std::string, std::pair<Seconds, Hang>> oldest;  // by GPU
    for (const KernelSample& sample : samples) {
        const Placement& placement = sample.run->placement;
        Seconds& since = excused[placement.task] =
            std::max(sample.executing_since, excused_until_[placement.task]);
        // A process that is stopped, alone or with everything else, cannot tell that its kernel
        // has ended.
        if (interval > longest_interval || sample.is_stopped)
            since = std::min(now, since + interval);
        const Seconds limit = hang_limit_of(*sample.run, world);
        if (now - since <= limit) continue;
        auto& [age, hang] = oldest[placement.assignment->gpu_id];
        if (now - since >= age)
            std::tie(age, hang) = std::pair{now - since, Hang{placement.task, limit}};
    }
    for (const Run& run : world.runs) {
        const std::optional<GpuAssignment>& assignment = run.placement.assignment;
        if (assignment && oldest.contains(assignment->gpu_id)) excused[run.placement.task] = now;
    }
    excused_until_ = excused;

    std::vector<Hang> hangs;
    hangs.reserve(oldest.size());
    for (const auto& [gpu_id, found] : oldest) hangs.push_back(found.second);
    return hangs;
}

}  // namespace divvy
