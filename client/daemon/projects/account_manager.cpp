#include "daemon/projects/account_manager.h"

#include <algorithm>

#include "daemon/core/damaged_files.h"
#include "daemon/projects/projects.h"
#include "datadir/project_files.h"
#include "model/base/boinc_codes.h"
#include "model/base/text.h"
#include "plan/explain.h"
#include "plan/gpu/gpu_choice.h"
#include "plan/limits/capacity.h"
#include "state/account_manager.h"
#include "state/rules/backoff.h"
#include "wire/config/preferences.h"
#include "wire/records/crypto.h"
#include "wire/server/account_manager.h"
#include "wire/xml/salvage.h"
#include "wire/xml/xml.h"

namespace divvy {
namespace {

constexpr Seconds least_interval{60};

void release_all(State& state) {
    for (Project& project : state.projects) {
        release_from_account_manager(project);
        apply_project_preferences(project);
    }
}

}  // namespace

void AccountManagerLink::load() {
    const Result<std::string> urls = read_file_if_present(store_.dir() / manager_url_file);
    const Result<std::string> login = read_file_if_present(store_.dir() / manager_login_file);
    if (!urls || !login) return log_.alert(urls ? login.error() : urls.error());
    Result<AccountManager> manager = read_account_manager_files(*urls, *login);
    if (!manager) {
        const bool is_login = read_account_manager_files(*urls, "").has_value();
        keep_copy_of_damaged(store_.dir() / (is_login ? manager_login_file : manager_url_file),
                             manager.error(), log_);
        manager = read_account_manager_files(is_login ? *urls : sound_beginning(*urls, "acct_mgr"),
                                             sound_beginning(*login, "acct_mgr_login"));
        // Without its key, whoever answers next would be believed.
        if (!manager || !manager->is_joined() || (!is_login && manager->signing_key.empty()))
            return;
    }
    State& state = store_.edit(Change::circumstance);
    state.account_manager = *manager;
    if (!manager->is_joined()) return release_all(state);
    log_.info("Using account manager " + manager->name);
}

Result<> AccountManagerLink::join(const std::string& url, const std::string& login,
                                  const std::string& password) {
    const AccountManager& known = store_.state().account_manager;
    const bool is_same = same_project(known.url, url);
    if (known.is_joined() && !is_same) return failure("attached to a different AM - detach first");
    if (login.empty()) return failure("Missing name");
    AccountManager manager = is_same ? known : AccountManager{};
    manager.url = canonical_url(url);
    manager.login = login;
    manager.password_hash =
        password.starts_with("hash:") ? password.substr(5) : md5_hex(password + lower_case(login));
    manager.authenticator.clear();
    contact(manager);
    return {};
}

Result<> AccountManagerLink::synchronise() {
    if (!store_.state().account_manager.is_joined()) return failure("Not using an account manager");
    contact(store_.state().account_manager);
    return {};
}

// The projects stay attached.
void AccountManagerLink::leave() {
    if (request_) http_.cancel(*std::exchange(request_, std::nullopt));
    State& state = store_.edit(Change::setting);
    log_.info("Removing account manager info");
    if (state.account_manager.is_joined()) feeds_.forget(state.account_manager.url);
    state.account_manager = {};
    remove_path(store_.dir() / manager_url_file);
    remove_path(store_.dir() / manager_login_file);
    release_all(state);
    feeds_.show_all();
    outcome_ = {};
}

Time AccountManagerLink::contact_due() {
    const State& state = store_.state();
    if (!state.account_manager.is_joined() || request_) return never;
    const Time now = wall_clock();
    if (!is_starved(state)) {
        starved_contacts_ = 0;
        starved_contact_ = never;
    } else if (starved_contact_ == never) {
        starved_contact_ = now + account_manager_backoff(++starved_contacts_, chance());
    }
    const Time early =
        std::ranges::any_of(state.projects, is_ready_to_detach) ? now : starved_contact_;
    const Time due = std::min(state.account_manager.next_contact, std::max(early, pause_until_));
    if (now < due) return due;
    contact(state.account_manager);
    return never;
}

void AccountManagerLink::contact(const AccountManager& manager) {
    if (request_) http_.cancel(*request_);
    log_.info("Contacting account manager at " + manager.url);
    outcome_ = {code::in_progress};
    starved_contact_ = never;
    const std::vector<Gpu> gpus = gpus_offered_to(manager.url, inputs_.gpus);
    const State& state = store_.state();
    const Forecast ahead = forecast(inputs_.world(state));
    const auto left = [&](const Project& project, const Task& task) {
        return time_left(project, task, ahead, state);
    };
    const auto disk_allowed = [&](const Project& project) {
        return disk_for_project(project.disk_used, state, inputs_.preferences);
    };
    const std::string body =
        write_account_manager_request({manager, state, inputs_.config.options, inputs_.preferences,
                                       text_of_file(store_.dir() / web_preferences_file), gpus,
                                       left, disk_allowed, wall_clock()});
    request_ = http_.start(
        {.url = manager.url + "rpc.php", .body = body, .most_bytes = {longest_reply}},
        [this, manager](HttpResponse response) {
            request_.reset();
            outcome_ = take_response(manager, std::move(response));
            AccountManager& joined = store_.edit(Change::circumstance).account_manager;
            joined.has_refused_password = outcome_.code == code::bad_password;
            failures_ = outcome_.code == 0 ? 0 : failures_ + 1;
            pause_until_ =
                wall_clock() +
                (failures_ == 0 ? least_interval : account_manager_backoff(failures_, chance()));
            joined.next_contact = std::max(joined.next_contact, pause_until_);
            save();
        });
}

// The key that a manager gave first is the one that it must keep: it vouches for each project.
AccountManagerLink::Outcome AccountManagerLink::take_response(const AccountManager& asked,
                                                              HttpResponse response) {
    const auto fail = [&](Urgency urgency, int code, const std::string& cause) {
        log_.add(urgency, asked.name, "Account manager contact failed: " + cause);
        return Outcome{code, cause};
    };
    if (!response.error.empty()) return fail(Urgency::error, code_of(response), response.error);
    const Result<AccountManagerReply> reply =
        read_account_manager_reply(std::move(response.body), asked);
    if (!reply) return fail(Urgency::error, code::bad_xml, reply.error());
    if (reply->error_number != 0 || !reply->error.empty()) {
        return fail(
            Urgency::alert, reply->error_number != 0 ? reply->error_number : code::bad_xml,
            reply->error.empty() ? fmt::format("error {}", reply->error_number) : reply->error);
    }
    const std::string& key = reply->manager.signing_key;
    if (key.empty() || !may_replace_key(asked.signing_key, key, "")) {
        return fail(Urgency::alert, code::signature_failed,
                    "its signing key is missing or has changed");
    }
    take_reply(*reply);
    log_.info("Account manager contact succeeded");
    return {};
}

void AccountManagerLink::take_reply(const AccountManagerReply& reply) {
    State& state = store_.edit(Change::setting);
    AccountManager& manager = state.account_manager;
    manager.feeds = std::exchange(manager, reply.manager).feeds;
    if (!manager.authenticator.empty()) manager.login = manager.password_hash = "";
    manager.previous_host_cpid = state.host.cpid;
    manager.next_contact =
        wall_clock() + (reply.repeat > Seconds{0} ? reply.repeat : AccountManagerReply{}.repeat);
    std::vector<std::string> messages = reply.messages;
    for (std::string& message : messages) message.insert(0, "Account manager: ");
    log_.add_some(Urgency::info, "", messages);

    project_ops_.detach_finished(true);
    std::vector<std::string> refusals;
    for (const AmAccount& account : reply.accounts) {
        if (const Result<> taken = take_account(account, reply.accounts); !taken)
            refusals.push_back(taken.error());
    }
    log_.add_some(Urgency::alert, "", refusals);
    if (!reply.venue.empty() && std::exchange(state.venue, reply.venue) != reply.venue) {
        settings_.read_preferences();
    }
    if (!reply.preferences.empty()) {
        settings_.offer_web_preferences(
            write_web_preferences(reply.preferences, manager.url, manager.url), manager.is_dynamic);
    }
    feeds_.subscribe(manager.url, reply.manager.feeds);
    feeds_.show_all();
}

Result<> AccountManagerLink::take_account(const AmAccount& account,
                                          std::span<const AmAccount> all) {
    State& state = store_.edit(Change::setting);
    Project* project = project_listed_as(state, account.url);
    if (project != nullptr && !same_project(entry_for(*project, all).url, account.url)) return {};
    const bool is_managed = project != nullptr && project->attached_via_acct_mgr;
    if (!is_managed && (account.detach || (project == nullptr && account.detach_when_done)))
        return {};
    const auto refuse = [&](std::string_view cause) {
        return failure("Not {} {}: {}",
                       project == nullptr ? "attaching to" : "following the account manager for",
                       plain_name(account.url), cause);
    };
    if (!is_signed(md5_hex(account.url), account.url_signature,
                   state.account_manager.signing_key)) {
        return refuse("the account manager has not signed its URL");
    }
    if (project == nullptr) {
        if (const Result<> attached = attach(account); !attached) return refuse(attached.error());
        project = state.project(canonical_url(account.url));
    }
    if (const auto objection = objection_to_steering(*project, account)) return refuse(*objection);
    if (account.detach) {
        project_ops_.detach(*project);
        return {};
    }

    take_account_key(*project, account.authenticator);
    follow_account_manager(*project, account, state.account_manager.is_dynamic);
    apply_project_preferences(*project);
    if (account.abort_not_started) abort_unstarted(state, *project, wall_clock());
    return {};
}

void AccountManagerLink::take_account_key(Project& project, const std::string& offered) {
    std::string& key = project.account.authenticator;
    if (offered.empty() || offered == key) return;
    if (!may_replace_account_key(key, offered))
        return log_.info(project, "Already attached to a different account");
    key = offered;
    log_.note_save(store_.dir().account(project.url), save_account(store_.dir(), project.account));
}

Result<> AccountManagerLink::attach(const AmAccount& account) {
    constexpr std::size_t most_projects = 100;
    if (store_.state().projects.size() >= most_projects)
        return failure("this computer has reached the limit of {} projects", most_projects);
    return attach_project(store_, log_, inputs_.config.options,
                          {.url = account.url, .authenticator = account.authenticator})
        .map([&] {
            log_.info("Attaching to " + account.url);
            Project& project = store_.edit(Change::setting, canonical_url(account.url));
            project.totals = account.totals;
            project.succeeded = account.succeeded;
            project.failed = account.failed;
        });
}

void AccountManagerLink::save() {
    const AccountManager& manager = store_.state().account_manager;
    if (!manager.is_joined()) return;
    const std::string urls = write_manager_url_file(manager);
    const std::string login = write_manager_login_file(manager);
    Result<> saved = read_account_manager_files(urls, login).map([](const AccountManager&) {});
    if (saved) saved = replace_file(store_.dir() / manager_url_file, urls);
    if (saved) saved = replace_file(store_.dir() / manager_login_file, login, Access::owner_only);
    log_.note_save(manager_login_file, saved);
}

}  // namespace divvy
