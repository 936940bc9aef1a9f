#include "plan/forecast/no_fetch_reasons.h"

#include <algorithm>

#include "plan/limits/capacity.h"
#include "plan/limits/suspend_reasons.h"

namespace divvy {
namespace {

using enum Refrain::Cause;

bool has_apps_for(const Project& project, const std::string& resource) {
    if (project.anonymous_platform) {
        return std::ranges::count(project.versions, resource, &AppVersion::resource) > 0;
    }
    return std::ranges::count(project.resources_without_apps, resource) == 0;
}

std::optional<Refrain> bar_by_settings(const Project& project, const std::string& resource,
                                       const World& world) {
    if (project.account.authenticator.empty()) return Refrain{no_account};
    if (project.suspended) return Refrain{project_suspended};
    if (project.no_new_work || project.detach_when_done) return Refrain{no_new_tasks};
    if (project.has_ended) return Refrain{project_ended};
    if (world.state.network_mode.is_off(world.now)) return Refrain{network_suspended};
    AppVersion any;
    if (resource != cpu_resource) any.gpu = GpuUse{resource};
    if (std::optional<Wait> hold = hold_on(project, any, world)) return Refrain{held, hold};
    if (std::optional<Wait> hold = hold_on_network(world)) return Refrain{network_suspended, hold};
    if (world.state.disk_used >= disk_for_projects(world.state, world.preferences)) {
        return Refrain{disk_full};
    }
    if (!has_apps_for(project, resource)) return Refrain{no_apps};
    if (std::ranges::count(project.resources_refused, resource) > 0) {
        return Refrain{refused_in_preferences};
    }
    if (std::ranges::count(project.resources_refused_by_manager, resource) > 0) {
        return Refrain{refused_by_manager};
    }
    return std::nullopt;
}

// More of the same would only wait too.
std::optional<Refrain> bar_by_tasks(const Project& project, const Queue& queue, Time now) {
    if (queue.has_suspended_task) return Refrain{task_suspended};
    if (queue.has_postponed_task) return Refrain{task_postponed};
    if (queue.downloading == nullptr) return std::nullopt;
    if (now < project.retry_of(Direction::download).not_before) return Refrain{download_stalled};
    for (const FileRef* ref : project.files_needed_by(*queue.downloading)) {
        const File* const file = project.file(ref->file_name);
        if (file == nullptr || file->is_present()) continue;
        if (file->download_urls.empty() || now < file->retry.not_before)
            return Refrain{download_stalled};
    }
    return std::nullopt;
}

}  // namespace

std::optional<Refrain> bar_on(int project, const std::string& resource, const Workload& load,
                              const World& world) {
    const Project& owner = world.state.projects[project];
    if (std::optional<Refrain> bar = bar_by_settings(owner, resource, world)) return bar;
    for (int i = load.first_queue[project]; i < load.first_queue[project + 1]; ++i) {
        if (load.queues[i].version->resource() != resource) continue;
        if (std::optional<Refrain> bar = bar_by_tasks(owner, load.queues[i], world.now)) return bar;
    }
    // Results that cannot be sent fill the disk, and would be late.
    const int batch = 4 * static_cast<int>(load.cards.size()) + usable_cpus(world);
    if (load.uploads[project] > 2 * batch) return Refrain{uploads_pending};
    const auto backoff = owner.work_backoff.find(resource);
    if (backoff != owner.work_backoff.end() && world.now < backoff->second.until) {
        return Refrain{.cause = had_no_work, .until = backoff->second.until};
    }
    return std::nullopt;
}

std::optional<Refrain> pause_of(const Project& project, Time now) {
    if (now >= project.no_contact_before) return std::nullopt;
    return Refrain{.cause = project.contact_failures > 0 ? unreachable : server_delay,
                   .until = project.no_contact_before};
}

}  // namespace divvy
