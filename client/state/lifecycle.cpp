#include "state/lifecycle.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_set>

#include "model/base/boinc_codes.h"
#include "state/rules/estimates.h"
#include "state/task_transitions.h"

namespace divvy {
namespace {

// Absent unless the file's transfer has failed.
std::optional<TaskEvent> stranded_by(const File& file, int exit_status, std::string_view transfer) {
    const auto* const failed = std::get_if<file_state::Failed>(&file.state);
    if (failed == nullptr) return std::nullopt;
    return task_event::Stranded{{exit_status, fmt::format("{} failed: {}: {} (error {})", transfer,
                                                          file.name, failed->cause, failed->code)}};
}

std::optional<TaskEvent> end_of_downloads(const Project& project, const Task& task) {
    if (project.version_of(task) == nullptr) return std::nullopt;
    bool is_complete = true;
    for (const FileRef* ref : project.files_needed_by(task)) {
        const File* const file = project.file(ref->file_name);
        is_complete = is_complete && file != nullptr && file->is_present();
        if (file != nullptr && file->is<file_state::Failed>())
            return stranded_by(*file, code::download_failed, "download");
    }
    if (!is_complete) return std::nullopt;
    return task_event::FilesArrived{};
}

std::optional<TaskEvent> end_of_uploads(const Project& project, const Task& task) {
    for (const FileRef& ref : task.outputs) {
        const File* const file = project.file(ref.file_name);
        if (file != nullptr && file->status() == code::not_found) return task_event::OutputLost{};
        if (file != nullptr && (file->awaits_upload() || file->is<file_state::Failed>()))
            return stranded_by(*file, code::upload_failed, "upload");
    }
    return task_event::FilesSent{};
}

bool has_missed_start(const Task& task, Time now) {
    return task.deadline != Time{} && now > task.deadline && task.is_unstarted() &&
           now >= task.waiting()->postponed.until;
}

bool is_superseded(const AppVersion& version, const Project& project) {
    return std::ranges::any_of(project.versions, [&](const AppVersion& other) {
        return other.app_name == version.app_name && other.plan_class == version.plan_class &&
               other.platform == version.platform && other.version_num > version.version_num;
    });
}

}  // namespace

Effects apply(State& state, Advance /*event*/, Time now) {
    Effects effects;
    for (Project& project : state.projects) {
        for (Task& task : project.tasks) {
            const auto take = [&](const std::optional<TaskEvent>& event) {
                if (event) apply({state, project, task, now, effects}, *event);
            };
            if (has_missed_start(task, now)) {
                take(task_event::Stranded{
                    {code::not_started_by_deadline, "not started by its deadline"}});
            } else if (task.is<task_state::Downloading>()) {
                take(end_of_downloads(project, task));
            } else if (task.is<task_state::Uploading>()) {
                take(end_of_uploads(project, task));
            }
        }
    }
    return effects;
}

Effects apply(State& state, const CpuUses& event, Time /*now*/) {
    std::map<std::pair<Project*, const AppVersion*>, std::vector<double>> by_version;
    for (const auto& [id, cpus] : event.by_task) {
        Project* const project = state.project(id.project_url);
        by_version[{project, project->version_of(*project->task(id.name))}].push_back(cpus);
    }
    Effects effects;
    for (const auto& [app, uses] : by_version) {
        const double mean =
            std::reduce(uses.begin(), uses.end()) / static_cast<double>(uses.size());
        if (learn_cpu_use(app.first->stats_for(*app.second), mean)) effects.replan = When::now;
    }
    return effects;
}

std::vector<Transfer> wanted_transfers(const Project& project) {
    std::vector<Transfer> transfers;
    std::set<const File*> seen;
    const auto fetch = [&](const File* file) {
        if (file == nullptr || !file->is<file_state::Absent>() || file->download_urls.empty())
            return;
        if (seen.insert(file).second) transfers.push_back({file->name, Direction::download});
    };
    for (const Task& task : project.tasks) {
        if (task.is<task_state::Downloading>()) {
            for (const FileRef* ref : project.files_needed_by(task)) {
                fetch(project.file(ref->file_name));
            }
        } else if (task.is<task_state::Uploading>() || task.progress() != nullptr) {
            for (const FileRef& ref : task.outputs) {
                const File* const file = project.file(ref.file_name);
                if (file == nullptr || !file->awaits_upload()) continue;
                transfers.push_back({file->name, Direction::upload});
            }
        }
    }
    for (const FileRef& ref : project.own_files) fetch(project.file(ref.file_name));
    for (const auto& [name, file] : project.files) {
        if (file.sticky) fetch(&file);
    }
    return transfers;
}

Effects collect_garbage(Project& project, Time now) {
    std::unordered_set<std::string_view> workunits;
    std::set<const AppVersion*> versions_in_use;
    std::unordered_set<std::string> files;
    for (const Task& task : project.tasks) {
        workunits.insert(task.workunit_name);
        if (task.demand.build >= 0)
            versions_in_use.insert(project.sent_version_of(project.builds[task.demand.build]));
        for (const FileRef& ref : task.outputs) files.insert(ref.file_name);
    }
    std::erase_if(project.workunits,
                  [&](const auto& entry) { return !workunits.contains(entry.first); });
    for (const auto& [name, workunit] : project.workunits) {
        for (const FileRef& ref : workunit.inputs) files.insert(ref.file_name);
    }

    std::vector<AppVersion> versions;
    for (const AppVersion& version : project.versions) {
        if (!project.anonymous_platform && !versions_in_use.contains(&version) &&
            is_superseded(version, project)) {
            continue;
        }
        versions.push_back(version);
        for (const FileRef& ref : version.files) files.insert(ref.file_name);
    }
    project.versions = std::move(versions);
    project.renew_job_versions();

    for (const FileRef& ref : project.own_files) files.insert(ref.file_name);
    Effects effects{.save = When::now};
    for (auto& [name, file] : project.files) {
        const bool has_expired = file.sticky_until != Time{} && now > file.sticky_until;
        if (has_expired || file.is<file_state::Failed>()) file.sticky = false;
        if (!file.sticky && !file.is_user_file && !files.contains(name))
            effects.unneeded_files.push_back({project.url, name});
    }
    for (const FileId& id : effects.unneeded_files) project.files.erase(id.name);
    return effects;
}

}  // namespace divvy
