#include "plan/forecast/no_fetch_reasons.h"

#include <algorithm>

#include "plan/limits/capacity.h"
#include "plan/limits/suspend_reasons.h"

namespace divvy {
namespace {

using enum NoFetchReason::Cause;

bool has_apps_for(const Project& project, const std::string& resource) {
    if (project.anonymous_platform) {
        return std::ranges::count(project.all_versions(), resource, &AppVersion::resource) > 0;
    }
    return std::ranges::count(project.resources_without_apps, resource) == 0;
}

std::optional<NoFetchReason> no_fetch_by_settings(const Project& project,
                                                  const std::string& resource, const World& world) {
    if (project.account.authenticator.empty()) return NoFetchReason{no_account};
    if (project.suspended) return NoFetchReason{project_suspended};
    if (project.no_new_work || project.detach_when_done) return NoFetchReason{no_new_tasks};
    if (project.has_ended) return NoFetchReason{project_ended};
    if (world.state.network_mode.is_off(world.now)) return NoFetchReason{network_suspended};
    AppVersion any;
    if (resource != cpu_resource) any.gpu = GpuUse{resource};
    if (auto suspension = suspend_reason_of(project, any, world))
        return NoFetchReason{held, suspension};
    if (auto suspension = network_suspend_reason(world))
        return NoFetchReason{network_suspended, suspension};
    if (world.state.disk_used >= disk_for_projects(world.state, world.preferences)) {
        return NoFetchReason{disk_full};
    }
    if (!has_apps_for(project, resource)) return NoFetchReason{no_apps};
    if (std::ranges::count(project.resources_refused, resource) > 0) {
        return NoFetchReason{refused_in_preferences};
    }
    if (std::ranges::count(project.resources_refused_by_manager, resource) > 0) {
        return NoFetchReason{refused_by_manager};
    }
    return std::nullopt;
}

// While a queue's tasks are held up, new ones would only wait too.
std::optional<NoFetchReason> no_fetch_by_tasks(const Queue& queue) {
    if (queue.has_suspended_task) return NoFetchReason{task_suspended};
    if (queue.has_postponed_task) return NoFetchReason{task_postponed};
    if (queue.is_download_stalled == true) return NoFetchReason{download_stalled};
    return std::nullopt;
}

}  // namespace

std::optional<NoFetchReason> no_fetch_reason(int project, const std::string& resource,
                                             const Workload& load, const World& world) {
    const Project& owner = world.state.projects[project];
    if (auto reason = no_fetch_by_settings(owner, resource, world)) return reason;
    for (int i = load.first_queue[project]; i < load.first_queue[project + 1]; ++i) {
        if (load.queues[i].version->resource() != resource) continue;
        if (auto reason = no_fetch_by_tasks(load.queues[i])) return reason;
    }
    // Results that cannot be sent fill the disk, and would be late.
    const int batch = 4 * static_cast<int>(load.cards.size()) + usable_cpus(world);
    if (load.uploads[project] > 2 * batch) return NoFetchReason{uploads_pending};
    const auto backoff = owner.work_backoff.find(resource);
    if (backoff != owner.work_backoff.end() && world.now < backoff->second.until) {
        return NoFetchReason{.cause = had_no_work, .until = backoff->second.until};
    }
    return std::nullopt;
}

std::optional<NoFetchReason> rpc_backoff_of(const Project& project, Time now) {
    if (now >= project.no_contact_before) return std::nullopt;
    return NoFetchReason{.cause = project.contact_failures > 0 ? unreachable : server_delay,
                         .until = project.no_contact_before};
}

}  // namespace divvy
