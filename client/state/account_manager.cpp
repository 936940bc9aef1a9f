#include "state/account_manager.h"

#include <algorithm>
#include <tuple>

#include "model/base/boinc_codes.h"
#include "model/base/names.h"
#include "model/base/text.h"
#include "state/task_transitions.h"

namespace divvy {
namespace {

bool had_url(const Project& project, const std::string& url) {
    return std::ranges::any_of(project.former_urls,
                               [&](const std::string& each) { return same_project(each, url); });
}

}  // namespace

Project* project_listed_as(State& state, const std::string& url) {
    const auto moved = std::ranges::find_if(
        state.projects, [&](const Project& project) { return had_url(project, url); });
    return moved != state.projects.end() ? &*moved : state.project(url);
}

// A manager that detaches an old URL and lists another means the project to stay.
const AmAccount& entry_for(const Project& project, std::span<const AmAccount> entries) {
    return *std::ranges::min_element(entries, {}, [&](const AmAccount& entry) {
        const bool is_current = same_project(entry.url, project.url);
        return std::tuple{!is_current && !had_url(project, entry.url),
                          entry.detach || entry.detach_when_done, !is_current};
    });
}

void follow_account_manager(Project& project, const AmAccount& account, bool is_dynamic) {
    if (project.ams_resource_share) project.resource_share = Project{}.resource_share;
    project.attached_via_acct_mgr = true;
    project.listed_url = same_project(project.url, account.url) ? "" : canonical_url(account.url);
    project.ams_resource_share =
        account.resource_share >= 0.0 ? account.resource_share : std::nullopt;
    project.resources_refused_by_manager = account.resources_refused;
    project.detach_when_done = account.detach_when_done;
    project.no_new_work = account.no_new_work || account.detach_when_done;
    project.suspended = account.suspend.value_or(project.suspended);
    if (account.update && project.pending_contact == ContactReason::none) {
        project.pending_contact = ContactReason::account_manager_request;
    }
    if (!is_dynamic) return;
    project.user_info.user_credit = account.user_credit;
    project.user_info.user_recent_credit = account.user_recent_credit;
}

void abort_unstarted(State& state, Project& project, Time now) {
    Effects effects;
    for (Task& task : project.tasks) {
        if (task.is_unstarted())
            apply({state, project, task, now, effects},
                  task_event::Aborted{{code::aborted_by_user, "aborted by the account manager"}});
    }
}

void release_from_account_manager(Project& project) {
    if (project.ams_resource_share) project.resource_share = Project{}.resource_share;
    project.attached_via_acct_mgr = false;
    project.ams_resource_share.reset();
    project.resources_refused_by_manager.clear();
}

// A weak key is the user's number, an underscore and a hash.
std::optional<std::string> objection_to_steering(const Project& project, const AmAccount& account) {
    const std::string& key = project.account.authenticator;
    const std::size_t underscore = key.find('_');
    const bool is_same_user = underscore != std::string::npos &&
                              account.authenticator.starts_with(key.substr(0, underscore + 1));
    const bool has_account = !account.authenticator.empty() &&
                             (key.empty() || account.authenticator == key || is_same_user);
    if (project.attached_via_acct_mgr || has_account) return std::nullopt;
    return "Already attached to a different account, or with another key. Detach the project if "
           "the account manager is to attach it";
}

bool may_replace_account_key(const std::string& old_key, const std::string& new_key) {
    return old_key.empty() || (contains(old_key, "_") && contains(new_key, "_"));
}

bool is_starved(const State& state) {
    return state.account_manager.is_dynamic &&
           std::ranges::all_of(state.projects, [](const Project& project) {
               return std::ranges::none_of(project.tasks, &Task::has_work_left);
           });
}

}  // namespace divvy
