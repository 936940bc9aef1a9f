#include "daemon/projects.h"

#include <algorithm>

#include "host/files.h"
#include "model/text.h"
#include "plan/new_work.h"
#include "wire/account_file.h"
#include "wire/app_info.h"

namespace divvy {
namespace {

Project& adopt(State& state, const Account& account) {
    Project* project = state.project(account.url);
    if (project == nullptr) {
        project =
            &state.projects.emplace_back(Project{.url = account.url,
                                                 .name = account.project_name,
                                                 .pending_contact = ContactReason::first_contact});
    }
    project->account = account;
    project->account.url = project->url;
    project->resource_share =
        std::max(0.0, resource_share_in(account.preferences).value_or(project->resource_share));
    return *project;
}

void load_accounts(Context& context) {
    for (const Path& path : entries_of(context.dir.root())) {
        const std::string name = path.filename().string();
        if (!name.starts_with("account_") || !name.ends_with(".xml")) continue;
        const Result<Account> account = read_file(path).and_then(
            [&](const std::string& text) { return read_account(text, name); });
        if (account) {
            adopt(context.state, *account);
        } else {
            context.log.alert(account.error());
        }
    }
}

// As in stock BOINC, the mere presence of the file keeps the project from sending its own apps.
void load_app_info(Context& context, Project& project) {
    const Path folder = context.dir.project(project.url);
    const Path path = folder / "app_info.xml";
    if (!path_exists(path)) {
        if (project.anonymous_platform) project.resources_without_apps.clear();
        project.anonymous_platform = false;
        return;
    }
    const Result<std::string> text = read_file(path);
    if (!text) context.log.alert(project, text.error());
    const Parsed<AppCatalog> parsed =
        read_app_info(text.value_or(""), path.lexically_relative(context.dir.root()).string(),
                      context.state.host.platform,
                      [&](const std::string& name) { return path_exists(folder / name); });
    context.log.info(project, "Found app_info.xml; using anonymous platform");
    context.log.report(parsed.problems);
    accept_user_apps(project, parsed.value);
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
    load_accounts(context);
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
        load_app_info(context, project);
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
    load_app_info(context, adopt(context.state, account));
    context.changed();
    return {};
}

Result<> save_account(const DataDir& dir, const Account& account) {
    return replace_file(dir.account(account.url), write_account(account), Access::owner_only);
}

}  // namespace divvy
