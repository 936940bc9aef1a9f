#include "plan/accounting.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace divvy {

Seconds estimated_runtime(const Workunit& workunit, const AppVersion& version) {
    return Seconds{workunit.fpops_estimate / version.speed()};
}

Seconds remaining_runtime(const Task& task, const Workunit& workunit, const AppVersion& version) {
    if (!task.has_work_left()) return {};
    const Seconds estimate = estimated_runtime(workunit, version);
    if (!task.progress || task.progress->current.fraction_done <= 0) return estimate;
    const Effort& effort = task.progress->current;
    const double done = effort.fraction_done;
    return (1 - done) * (effort.elapsed + (1 - done) * estimate);
}

GpuPortion portion_of(const GpuSeat& seat, std::span<const Run> runs, const Gpu& gpu,
                      const Enforcement& proved) {
    Share lane = Share::whole();
    if (!proved.in_space.empty() || proved.time_gate)
        lane = Share::ratio(seat.lane.units.count, gpu.units());
    if (proved.time_gate) lane = lane * seat.time;
    if (proved.suspend_cycle && seat.cycle) lane = seat.cycle->length;
    Share usage;
    for (const Run& run : runs) {
        const std::optional<GpuSeat>& other = run.placement.seat;
        if (other && other->gpu_id == seat.gpu_id && other->lane == seat.lane)
            usage += other->usage;
    }
    const double per_usage = lane.fraction() / usage.fraction();
    return {per_usage * seat.usage.fraction(), std::min(1.0, per_usage)};
}

// BOINC's unit: a day at 1 GFLOPS earns 200, and the past fades by half in ten days.
void record_work(Project& project, double operations, Time now) {
    constexpr Seconds day = std::chrono::days{1};
    constexpr double half_life_days = 10;
    const double credit = 200 * operations / (1e9 * day.count());
    const double days = project.recent_work_time == Time{}
                            ? 0
                            : std::max(0.0, (now - project.recent_work_time) / day);
    project.recent_work = project.recent_work * std::exp2(-days / half_life_days) +
                          credit * std::numbers::ln2 / half_life_days;
    project.recent_work_time = now;
}

}  // namespace divvy
