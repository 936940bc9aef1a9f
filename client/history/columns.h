// The columns of the history's tables, in one order for writing and for reading.
#pragma once

#include <cmath>

#include "model/state/work_stats.h"

namespace divvy {

inline constexpr const char* kind_columns =
    "project_url, project_name, app, version_num, plan_class, device, device_label, device_name";

void with_kind_fields(auto& kind, auto use) {
    use(kind.project_url, kind.project_name, kind.app, kind.version_num, kind.plan_class,
        kind.device, kind.device_label, kind.device_name);
}

// All but those of the task's number, kind, outcome and cause.
inline constexpr const char* task_columns =
    "name, exit_status, message, began, finished, wall_seconds, weighted_seconds, cpu_seconds, "
    "gpu_seconds, device_seconds, share, tasks_beside, peak_memory, peak_video_memory, joules, "
    "credit";

void with_task_fields(auto& task, auto use) {
    use(task.name, task.exit_status, task.message, task.began, task.finished, task.wall,
        task.weighted, task.cpu_time, task.gpu_time, task.device_time, task.share,
        task.tasks_beside, task.peak_memory, task.peak_video_memory, task.joules, task.credit);
}

// The columns of `totals` that follow its key.
void with_total_fields(auto& totals, auto use) {
    use(totals.succeeded, totals.failed, totals.sums.count, totals.sums.work, totals.sums.time,
        totals.sums.work_squares, totals.sums.time_squares, totals.sums.products, totals.wall,
        totals.joules, totals.metered);
}

inline std::int64_t hour_of(Time time) {
    return static_cast<std::int64_t>(std::floor(time.time_since_epoch() / std::chrono::hours{1}));
}

}  // namespace divvy
