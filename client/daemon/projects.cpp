#include "daemon/projects.h"

#include <algorithm>

#include "datadir/project_files.h"
#include "host/files.h"
#include "model/text.h"
#include "wire/account_file.h"

namespace divvy {
namespace {

void load_user_apps(Context& context, Project& project) {
    const Complaints complaints = load_app_info(context.dir, context.state.host, project);
    if (project.anonymous_platform)
        context.log.info(project, "Found app_info.xml; using anonymous platform");
    context.log.report(complaints);
}

// A file that has gone is fetched again, and the tasks that need it wait.
void check_files(const DataDir& dir, Project& project) {
    const Path folder = dir.project(project.url);
    for (auto& [name, file] : project.files) {
        if (file.is_present() && file.upload_urls.empty() && !path_exists(folder / name)) {
            file.status = file_absent;
        }
    }
    const auto is_present = [&](const FileRef* ref) {
        const File* const file = project.file(ref->file_name);
        return file != nullptr && file->is_present();
    };
    for (Task& task : project.tasks) {
        if (task.state == TaskState::ready &&
            !std::ranges::all_of(project.files_needed_by(task), is_present)) {
            task.state = TaskState::downloading;
        }
    }
}

}  // namespace

void load_projects(Context& context) {
    context.log.report(load_accounts(context.dir, context.state));
    for (Project& project : context.state.projects) {
        if (const Result<> made = make_folder(context.dir.project(project.url)); !made) {
            context.log.alert(project, made.error());
        }
        if (project.account.authenticator.empty()) {
            context.log.alert(
                project,
                fmt::format("{} is missing or has no key, so the project cannot be contacted",
                            context.dir.account(project.url).filename().string()));
        }
        load_user_apps(context, project);
        check_files(context.dir, project);
    }
}

Result<> attach_project(Context& context, const std::string& url,
                        const std::string& authenticator) {
    const Account account{.url = canonical_url(url),
                          .authenticator = std::string{trim(authenticator)}};
    if (!is_safe_file_name(project_folder_name(account.url))) {
        return failure("\"{}\" is not a project's URL", url);
    }
    if (account.authenticator.empty()) return failure("Missing authenticator");
    const Project* const known = context.state.project(account.url);
    if (known != nullptr && !known->account.authenticator.empty()) {
        return failure("Already attached to project");
    }
    Result<> done = make_folder(context.dir.project(account.url));
    if (done) done = save_account(context.dir, account);
    if (!done) return done;
    Project& project = adopt(context.state, account);
    load_user_apps(context, project);
    context.log.report(load_app_config(context.dir, project));
    context.changed();
    return {};
}

Result<> save_account(const DataDir& dir, const Account& account) {
    return replace_file(dir.account(account.url), write_account(account), Access::owner_only);
}

}  // namespace divvy
