#include "state/lifecycle.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "model/base/boinc_codes.h"

namespace divvy {
namespace {

TaskState state_after_failure(int exit_status) {
    switch (exit_status) {
        case code::download_failed: return TaskState::downloading;
        case code::upload_failed: return TaskState::upload_failed;
        case code::aborted_by_user:
        case code::aborted_by_project:
        case code::not_started_by_deadline: return TaskState::aborted;
        default: return TaskState::failed;
    }
}

void make_reportable(Task& task, TaskState state, Time now) {
    task.state = state;
    task.ready_to_report = true;
    task.completed = now;
}

std::string transfer_error(const File& file) {
    return fmt::format("{}: {} (error {})", file.name, file.error, file.status);
}

void advance_download(Project& project, Task& task, Time now) {
    if (project.version_of(task) == nullptr) return;
    bool complete = true;
    for (const FileRef* ref : project.files_needed_by(task)) {
        const File* const file = project.file(ref->file_name);
        if (file != nullptr && file->has_failed()) {
            return fail_task(project, task,
                             {code::download_failed, "download failed: " + transfer_error(*file)},
                             now);
        }
        complete = complete && file != nullptr && file->is_present();
    }
    task.state = complete ? TaskState::ready : TaskState::downloading;
}

void advance_upload(Project& project, Task& task, Time now) {
    for (const FileRef& ref : task.outputs) {
        const File* const file = project.file(ref.file_name);
        if (file == nullptr) continue;
        if (file->awaits_upload()) return;
        if (file->has_failed()) {
            return fail_task(project, task,
                             {code::upload_failed, "upload failed: " + transfer_error(*file)}, now);
        }
    }
    make_reportable(task, TaskState::uploaded, now);
    // A project that limits tasks in progress may have more now.
    if (const AppVersion* version = project.version_of(task)) {
        project.work_backoff.erase(version->resource());
    }
}

bool is_superseded(const AppVersion& version, const Project& project) {
    return std::ranges::any_of(project.versions, [&](const AppVersion& other) {
        return other.app_name == version.app_name && other.plan_class == version.plan_class &&
               other.platform == version.platform && other.version_num > version.version_num;
    });
}

}  // namespace

void fail_task(Project& project, Task& task, const TaskFailure& failure, Time now) {
    task.exit_status = failure.exit_status;
    task.stderr_text.insert(0, "<message>\n" + failure.message + "</message>\n");
    task.progress.reset();
    make_reportable(task, state_after_failure(failure.exit_status), now);
    ++project.failed;
}

std::vector<Task*> advance_tasks(Project& project, Time now) {
    std::vector<Task*> reportable;
    for (Task& task : project.tasks) {
        if (task.ready_to_report) continue;
        const bool is_late =
            task.deadline != Time{} && now > task.deadline && now >= task.postponed_until;
        if (task.has_work_left() && !task.progress && is_late) {
            fail_task(project, task, {code::not_started_by_deadline, "not started by its deadline"},
                      now);
        } else if (task.state < TaskState::ready) {
            advance_download(project, task, now);
        } else if (task.state == TaskState::uploading) {
            advance_upload(project, task, now);
        } else if (task.state != TaskState::ready) {
            make_reportable(task, task.state, now);
        }
        if (task.ready_to_report) reportable.push_back(&task);
    }
    return reportable;
}

std::vector<Transfer> wanted_transfers(const Project& project) {
    std::vector<Transfer> transfers;
    std::set<const File*> seen;
    const auto fetch = [&](const File* file) {
        if (file == nullptr || file->status != file_absent || file->download_urls.empty()) return;
        if (seen.insert(file).second) transfers.push_back({file->name, Direction::download});
    };
    for (const Task& task : project.tasks) {
        if (task.ready_to_report) continue;
        if (task.state == TaskState::uploading ||
            (task.state == TaskState::ready && task.progress)) {
            for (const FileRef& ref : task.outputs) {
                const File* const file = project.file(ref.file_name);
                if (file == nullptr || !file->awaits_upload()) continue;
                transfers.push_back({file->name, Direction::upload});
            }
        } else if (task.state < TaskState::ready) {
            for (const FileRef* ref : project.files_needed_by(task)) {
                fetch(project.file(ref->file_name));
            }
        }
    }
    for (const FileRef& ref : project.own_files) fetch(project.file(ref.file_name));
    for (const auto& [name, file] : project.files) {
        if (file.sticky) fetch(&file);
    }
    return transfers;
}

std::vector<std::string> collect_garbage(Project& project, Time now) {
    std::unordered_set<std::string_view> workunits;
    std::set<const AppVersion*> versions_in_use;
    std::unordered_set<std::string> files;
    for (const Task& task : project.tasks) {
        workunits.insert(task.workunit_name);
        versions_in_use.insert(project.version_of(task));
        for (const FileRef* ref : project.files_needed_by(task)) files.insert(ref->file_name);
        for (const FileRef& ref : task.outputs) files.insert(ref.file_name);
    }
    std::erase_if(project.workunits,
                  [&](const auto& entry) { return !workunits.contains(entry.first); });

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

    for (const FileRef& ref : project.own_files) files.insert(ref.file_name);
    std::vector<std::string> unneeded;
    for (auto& [name, file] : project.files) {
        if (file.sticky_until != Time{} && now > file.sticky_until) file.sticky = false;
        if (!file.sticky && !file.is_user_file && !files.contains(name)) unneeded.push_back(name);
    }
    for (const std::string& name : unneeded) project.files.erase(name);
    return unneeded;
}

std::vector<std::string> forget_work(Project& project) {
    project.tasks.clear();
    project.own_files.clear();
    if (!project.anonymous_platform) {
        project.apps.clear();
        project.versions.clear();
    }
    for (auto& [name, file] : project.files) file.sticky = false;
    project.version_stats.clear();
    project.work_backoff.clear();
    project.partial_backoff.clear();
    project.resources_without_apps.clear();
    project.transfer_retries = {};
    return collect_garbage(project, {});
}

}  // namespace divvy
