#include "plan/schedule/concurrency_limits.h"

#include "plan/limits/capacity.h"

namespace divvy {

ConcurrencyLimits::ConcurrencyLimits(const Workload& load, const World& world)
    : load_{&load},
      state_{&world.state},
      limit_{memory_for_tasks(world)},
      by_app_(load.apps.size()),
      by_project_(world.state.projects.size()) {}

std::optional<Wait> ConcurrencyLimits::refusal(const RunnableTask& job) const {
    const Queue& queue = *job.queue;
    const Application& app = load_->apps[queue.app];
    if (app.max_concurrent && by_app_[queue.app] >= *app.max_concurrent) {
        return wait::AppLimit{app.name, *app.max_concurrent};
    }
    const std::optional<int> most = state_->projects[queue.project].app_config.max_concurrent;
    if (most && by_project_[queue.project] >= *most) return wait::ProjectLimit{*most};
    if (!has_memory_for(job)) return wait::NoMemoryFree{job.memory, limit_};
    return std::nullopt;
}

void ConcurrencyLimits::add(const RunnableTask& job) {
    ++by_app_[job.queue->app];
    ++by_project_[job.queue->project];
    add_memory_of(job);
}

}  // namespace divvy
