#include "datadir/project_files.h"

#include "host/system/files.h"
#include "plan/limits/app_config_check.h"
#include "state/new_work.h"
#include "wire/config/app_config_file.h"
#include "wire/config/app_info.h"
#include "wire/config/preferences.h"
#include "wire/records/histories.h"
#include "wire/state/account_file.h"
#include "wire/xml/salvage.h"

namespace divvy {
namespace {

void add(Complaints& complaints, const Problems& problems) {
    for (const Problem& problem : problems) complaints.push_back(problem.text());
}

std::string name_in(const DataDir& dir, const Project& project, const char* file) {
    return (dir.project(project.url) / file).lexically_relative(dir.root()).generic_string();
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
    apply_project_preferences(*project);
    return *project;
}

void apply_project_preferences(Project& project) {
    accept_preferences(
        project, read_project_preferences(project.account.preferences, project.user_info.venue));
}

// The URL and the key come first in the file, and the rest comes again with the next reply.
std::vector<DamagedFile> load_accounts(const DataDir& dir, State& state) {
    std::vector<DamagedFile> damaged;
    for (const Path& path : entries_of(dir.root())) {
        const std::string name = path.filename().string();
        if (!name.starts_with("account_") || !name.ends_with(".xml")) continue;
        const Result<std::string> text = read_file(path);
        Result<Account> account = text ? read_account(*text, name) : error_of(text);
        if (!account) {
            damaged.push_back({path, account.error()});
            account = read_account(sound_beginning(text.value_or(""), "account"), name);
        }
        if (account) adopt(state, *account);
    }
    return damaged;
}

Complaints load_app_info(const DataDir& dir, const Host& host, Project& project) {
    const std::string file = name_in(dir, project, app_info_file);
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

Complaints load_preferences(const DataDir& dir, const State& state, Preferences& preferences) {
    Complaints complaints;
    const auto text_of = [&](const char* name) {
        const Result<std::string> text = read_file_if_present(dir / name);
        if (!text) complaints.push_back(text.error());
        return text.value_or("");
    };
    const std::string web = text_of(web_preferences_file);
    const std::string own = text_of(own_preferences_file);
    std::string venue = venue_chosen_in(own);
    if (venue.empty()) {
        const Project* const source = state.project(read_web_preferences(web, "").value.source);
        venue = source == nullptr ? state.venue : source->user_info.venue;
    }
    const Parsed<Preferences> base = read_web_preferences(web, venue);
    const Parsed<Preferences> whole = read_own_preferences(own, base.value);
    add(complaints, base.problems);
    add(complaints, whole.problems);
    preferences = whole.value;
    return complaints;
}

std::vector<DamagedFile> load_histories(const DataDir& dir, State& state) {
    std::vector<DamagedFile> damaged;
    const auto load = [&](const Path& path, std::string_view root, auto read, auto& history) {
        if (!path_exists(path)) return;
        const Result<std::string> text = read_file(path);
        auto loaded = text ? read(*text, path.filename().string()) : error_of(text);
        if (!loaded) {
            damaged.push_back({path, loaded.error()});
            loaded = read(sound_days_of(text.value_or(""), root), "");
        }
        if (loaded) history = *loaded;
    };
    load(dir / traffic_history_file, traffic_history_root, read_traffic_history, state.traffic);
    for (Project& project : state.projects) {
        load(dir.statistics(project.url), credit_history_root, read_credit_history,
             project.credit_history);
    }
    return damaged;
}

}  // namespace divvy
