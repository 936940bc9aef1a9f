#include "datadir/project_files.h"

#include <algorithm>

#include "host/files.h"
#include "plan/app_config_check.h"
#include "plan/new_work.h"
#include "wire/account_file.h"
#include "wire/app_config_file.h"
#include "wire/app_info.h"
#include "wire/preferences.h"

namespace divvy {
namespace {

void add(Complaints& complaints, const Problems& problems) {
    for (const Problem& problem : problems) complaints.push_back(problem.text());
}

std::string name_in(const DataDir& dir, const Project& project, const char* file) {
    return (dir.project(project.url) / file).lexically_relative(dir.root()).string();
}

}  // namespace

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
    const ProjectPreferences preferences = read_project_preferences(account.preferences);
    project->resource_share =
        std::max(0.0, preferences.resource_share.value_or(project->resource_share));
    project->resources_refused = preferences.resources_refused;
    return *project;
}

Complaints load_accounts(const DataDir& dir, State& state) {
    Complaints complaints;
    for (const Path& path : entries_of(dir.root())) {
        const std::string name = path.filename().string();
        if (!name.starts_with("account_") || !name.ends_with(".xml")) continue;
        const Result<Account> account = read_file(path).and_then(
            [&](const std::string& text) { return read_account(text, name); });
        if (account) {
            adopt(state, *account);
        } else {
            complaints.push_back(account.error());
        }
    }
    return complaints;
}

Complaints load_app_info(const DataDir& dir, const Host& host, Project& project) {
    const std::string file = name_in(dir, project, "app_info.xml");
    if (!path_exists(dir / file)) {
        if (project.anonymous_platform) project.resources_without_apps.clear();
        project.anonymous_platform = false;
        return {};
    }
    const Result<std::string> text = read_file(dir / file);
    Complaints complaints;
    if (!text) complaints.push_back(text.error());
    const Parsed<AppCatalog> parsed = read_app_info(
        text.value_or(""), file, host.platform,
        [&](const std::string& name) { return path_exists(dir.project(project.url) / name); });
    add(complaints, parsed.problems);
    accept_user_apps(project, parsed.value);
    return complaints;
}

Complaints load_app_config(const DataDir& dir, Project& project) {
    const std::string file = name_in(dir, project, app_config_file);
    const Result<std::string> text = read_file_if_present(dir / file);
    if (!text) return {text.error()};
    const Parsed<AppConfig> parsed = read_app_config(*text, file);
    Complaints complaints;
    add(complaints, parsed.problems);
    if (has_error(parsed.problems) && !project.app_config.is_empty()) {
        complaints.push_back(file + " has errors; its earlier settings stay in force");
        return complaints;
    }
    project.app_config = parsed.value;
    add(complaints, check_app_config(project, file));
    return complaints;
}

Complaints check_app_config(const DataDir& dir, const Project& project) {
    Complaints complaints;
    add(complaints, check_app_config(project, name_in(dir, project, app_config_file)));
    return complaints;
}

Complaints load_preferences(const DataDir& dir, Preferences& preferences) {
    Complaints complaints;
    preferences = {};
    for (const char* name : {"global_prefs.xml", "global_prefs_override.xml"}) {
        const Result<std::string> text = read_file_if_present(dir / name);
        if (!text) complaints.push_back(text.error());
        const Parsed<Preferences> parsed = read_preferences(text.value_or(""), name, preferences);
        add(complaints, parsed.problems);
        preferences = parsed.value;
    }
    return complaints;
}

}  // namespace divvy
