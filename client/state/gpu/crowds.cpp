#include "state/gpu/crowds.h"

#include <algorithm>
#include <map>

#include "state/gpu/tuner.h"

namespace divvy {
namespace {

// Thinning a crowd out costs work, and some workunits fail wherever they run.
bool is_beyond_doubt(const CountRecord& record) {
    return record.successes >= 10 && record.futile >= 2 && record.failures == 0;
}

std::map<const AppVersion*, int> tuned_tasks_of(const Project& project, const Gpu& gpu) {
    std::map<const AppVersion*, int> counts;
    for (const Task& task : project.tasks) {
        const auto* const running = std::get_if<task_state::Running>(&task.state);
        if (running != nullptr && running->tuned_count > 0 &&
            std::ranges::count(running->progress->gpu_ids, gpu.id) > 0)
            ++counts[project.version_of(task)];
    }
    return counts;
}

}  // namespace

bool doubt_crowds(State& state, const TaskId& id, int own_count, const Gpu& gpu) {
    bool has_crowd = false;
    for (Project& project : state.projects) {
        std::map<const AppVersion*, int> counts = tuned_tasks_of(project, gpu);
        if (project.url == id.project_url && own_count > 0) {
            int& count = counts[project.version_of(*project.task(id.name))];
            count = std::max(count, own_count);
        }
        for (const auto& [version, count] : counts) {
            if (count < 2 || version == nullptr) continue;
            Tuning& tuning = tuning_for(project, *version, gpu);
            if (is_beyond_doubt(record_for(tuning, count))) continue;
            tuning.doubts.try_emplace(id, count);
            has_crowd = true;
        }
    }
    return has_crowd;
}

bool is_in_doubt(const Tuning& tuning, const State& state) {
    return std::ranges::any_of(tuning.doubts, [&](const auto& doubt) {
        const Task* const task = state.task(doubt.first);
        return task != nullptr && task->has_work_left() && !task->suspended &&
               !state.project(doubt.first.project_url)->suspended;
    });
}

void settle_doubts(State& state, const TaskId& id, bool has_succeeded) {
    for (Project& project : state.projects) {
        for (AppVersionStats& stats : project.version_stats) {
            for (auto& [gpu_id, tuning] : stats.tunings) {
                if (const auto doubt = tuning.doubts.extract(id)) {
                    CountRecord& record = record_for(tuning, doubt.mapped());
                    ++(has_succeeded ? record.failures : record.futile);
                }
                std::erase_if(tuning.doubts,
                              [&](const auto& each) { return state.task(each.first) == nullptr; });
            }
        }
    }
}

}  // namespace divvy
