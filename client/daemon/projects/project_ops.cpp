#include "daemon/projects/project_ops.h"

#include "daemon/core/disk_use.h"
#include "daemon/projects/projects.h"
#include "wire/config/app_config_file.h"
#include "wire/config/app_info.h"

namespace divvy {

void ProjectOps::stop_all_work(Project& project) {
    parts_.schedulers.cancel(project);
    parts_.transfers.cancel(project);
    parts_.runner.discard(project);
    parts_.watchdog.forgive(project);
    std::erase_if(context_.state.retries.apps,
                  [&](const AppRetries& app) { return app.project_url == project.url; });
    for (const Task& task : project.tasks) {
        if (task.progress) clear_slot(context_.dir.slot(task.progress->slot));
    }
    context_.changed();
}

void ProjectOps::update(Project& project) {
    parts_.watchdog.forgive(project);
    project.pending_contact = ContactReason::user_request;
    project.asked_by_user = wall_clock();
    project.no_contact_before = {};
    project.work_backoff.clear();
    project.partial_backoff.clear();
    project.resources_without_apps.clear();
}

void ProjectOps::reset(Project& project) {
    context_.log.info(project, "Resetting project");
    stop_all_work(project);
    const std::vector<std::string> files = forget_work(project);
    project.no_contact_before = {};
    parts_.store.save_or_pause();
    const Path folder = context_.dir.project(project.url);
    for (const std::string& name : files) {
        if (is_safe_file_name(name)) remove_path(folder / name);
    }
    // Apps leave files there too. Beside the user's own apps those cannot be told from the user's.
    for (const Path& path : project.anonymous_platform ? std::vector<Path>{} : entries_of(folder)) {
        if (path.filename() != app_config_file && path.filename() != app_info_file)
            remove_path(path);
    }
    measure_disk(context_);
}

// The job log is the user's record, and stays.
void ProjectOps::detach(Project& project) {
    context_.log.info(project, "Detaching from project");
    stop_all_work(project);
    const std::string url = project.url;
    const DataDir& dir = context_.dir;
    parts_.news.forget(url);
    remove_path(dir.account(url));
    std::erase_if(context_.state.projects, [&](const Project& each) { return each.url == url; });
    parts_.store.save_or_pause();
    for (const char* prefix : {"statistics_", "master_", "sched_request_", "sched_reply_"}) {
        remove_path(dir.named(prefix, url, ".xml"));
    }
    if (is_safe_file_name(project_folder_name(url))) remove_path(dir.project(url));
    measure_disk(context_);
}

void ProjectOps::detach_finished(bool has_told_manager) {
    std::vector<std::string> urls;
    for (const Project& project : context_.state.projects) {
        if (is_ready_to_detach(project) && (has_told_manager || !project.attached_via_acct_mgr)) {
            urls.push_back(project.url);
        }
    }
    for (const std::string& url : urls) detach(*context_.state.project(url));
}

void ProjectOps::follow_moves() {
    for (Project& project : context_.state.projects) {
        if (project.moved_to.empty() || parts_.runner.works_for(project) ||
            parts_.schedulers.is_busy_with(project)) {
            continue;
        }
        const std::string url = std::exchange(project.moved_to, "");
        if (const Result<> moved = move(project, url); !moved) {
            context_.log.alert(
                project, fmt::format("Cannot follow the project to {}: {}", url, moved.error()));
        }
    }
}

Result<> ProjectOps::move(Project& project, const std::string& url) {
    const DataDir& dir = context_.dir;
    const std::string old_url = project.url;
    const bool is_renamed = dir.project(url) != dir.project(old_url);
    if (!is_safe_file_name(project_folder_name(url))) return failure("that is no project's URL");
    if (shares_folder_with_another(context_.state, url, &project)) {
        return failure("another project is attached there");
    }
    parts_.transfers.cancel(project);
    if (is_renamed) {
        if (Result<> moved = move_file(dir.project(old_url), dir.project(url)); !moved)
            return moved;
        move_file(dir.statistics(old_url), dir.statistics(url));
        move_file(dir.job_log(old_url), dir.job_log(url));
    }
    parts_.news.forget(old_url);
    project.url = project.account.url = url;
    project.scheduler_urls.clear();
    follow_project_move(context_.state.retries, old_url, url);
    for (const Task& task : project.tasks) {
        if (!task.progress) continue;
        remove_links(dir.slot(task.progress->slot));
        write_slot_record(context_, project, task);
    }
    Result<> saved =
        save_account(dir, project.account).and_then([&] { return parts_.store.save(); });
    if (saved && is_renamed) remove_path(dir.account(old_url));
    context_.log.add(
        is_renamed ? Urgency::alert : Urgency::info, project.display_name(),
        fmt::format("The project's URL changed from {} to {}{}", old_url, url,
                    is_renamed ? "; change it in cc_config.xml too, if that names it" : ""));
    return saved;
}

}  // namespace divvy
