#include "wire/server/account_manager.h"

#include <algorithm>

#include "model/base/names.h"
#include "model/base/text.h"
#include "model/base/version.h"
#include "wire/config/preferences.h"
#include "wire/gui_rpc/status_rpc.h"
#include "wire/records/fields.h"
#include "wire/records/host_info.h"
#include "wire/records/notices.h"
#include "wire/server/reply_limits.h"
#include "wire/state/account_file.h"

namespace divvy {
namespace {

constexpr auto identity_fields = [](auto& io, auto& manager) {
    io.label("name", manager.name);
    io.verbatim("signing_key", manager.signing_key);
};

constexpr auto url_fields = [](auto& io, auto& manager) {
    io.field("url", manager.url);
    identity_fields(io, manager);
    io.rest(manager.unknown);
};

// What a reply sets, and the login file keeps.
constexpr auto am_user_fields = [](auto& io, auto& manager) {
    io.label("authenticator", manager.authenticator);
    io.label("user_name", manager.user_name);
    io.label("team_name", manager.team_name);
    io.verbatim("opaque", manager.opaque);
    io.verbatim("user_keywords", manager.keywords);
    io.field("no_project_notices", manager.hides_project_news);
    io.field("dynamic", manager.is_dynamic);
    io.flag("send_tasks_all", manager.wants_all_tasks);
    io.flag("send_tasks_active", manager.wants_begun_tasks);
};

constexpr auto login_fields = [](auto& io, auto& manager) {
    io.field("login", manager.login);
    io.field("password_hash", manager.password_hash);
    io.field("previous_host_cpid", manager.previous_host_cpid);
    io.field("next_rpc_time", manager.next_contact);
    am_user_fields(io, manager);
    io.rest(manager.unknown_of_login);
};

constexpr auto work_fields = [](auto& io, auto& record) {
    fields::totals(io, record.totals);
    io.field("njobs_success", record.succeeded);
    io.field("njobs_error", record.failed);
};

void write_work_on_hand(XmlWriter& out, const Project& project, const AccountManagerFacts& facts) {
    Seconds unstarted{};
    Seconds begun{};
    for (const Task& task : project.tasks)
        (task.is_unstarted() ? unstarted : begun) += facts.time_left(project, task);
    out.field("not_started_dur", unstarted);
    out.field("in_progress_dur", begun);
    out.field("disk_usage", project.disk_used);
    out.field("disk_share", facts.disk_allowed(project));
}

// The key goes only to the manager that gave it.
void write_attached_project(XmlWriter& out, const Project& project,
                            const AccountManagerFacts& facts) {
    const bool is_listed_otherwise = project.attached_via_acct_mgr && !project.listed_url.empty();
    out.open("project");
    out.field("url", is_listed_otherwise ? project.listed_url : project.url);
    out.field("project_name", project.name);
    out.field("suspended_via_gui", project.suspended);
    out.field("hostid", project.host_id);
    out.field("attached_via_acct_mgr", project.attached_via_acct_mgr);
    out.field("dont_request_more_work", project.no_new_work);
    out.field("detach_when_done", project.detach_when_done);
    out.field("ended", project.has_ended);
    out.field("resource_share", project.resource_share);
    write_work_on_hand(out, project, facts);
    if (facts.manager.is_dynamic) {
        out.field("nrpc_failures", project.contact_failures);
        work_fields(out, project);
        for (const auto& [resource, backoff] : project.work_backoff) {
            if (backoff.interval > Seconds{0}) out.field("sched_req_no_work", resource);
        }
    }
    if (project.attached_via_acct_mgr) out.field("account_key", project.account.authenticator);
    out.close();
}

void write_tasks(XmlWriter& out, const AccountManagerFacts& facts) {
    TaskActivity shown{.host_platform = facts.state.host.platform};
    const auto activity = [&](const Project& project, const Task& task) -> const TaskActivity& {
        shown.remaining = facts.time_left(project, task);
        shown.process.reset();
        if (task.is<task_state::Running>()) shown.process = TaskActivity::Process{};
        return shown;
    };
    out.open("results");
    write_results(out, facts.state,
                  facts.manager.wants_all_tasks ? TaskChoice::all : TaskChoice::begun, activity);
    out.close();
}

AmAccount read_am_account(const XmlElement& element, Problems& problems) {
    AmAccount account{.resources_refused = resources_refused_in(element)};
    RecordReader in{element, problems};
    in.field("url", account.url);
    in.verbatim("url_signature", account.url_signature);
    in.label("authenticator", account.authenticator);
    in.flag("detach", account.detach);
    in.flag("update", account.update);
    in.flag("dont_request_more_work", account.no_new_work);
    in.flag("detach_when_done", account.detach_when_done);
    in.flag("abort_not_started", account.abort_not_started);
    in.field("suspend", account.suspend);
    in.field("resource_share", account.resource_share);
    in.field("user_total_ec", account.user_credit);
    in.field("user_avg_ec", account.user_recent_credit);
    work_fields(in, account);
    account.resource_share = account.resource_share >= 0.0
                                 ? usable_resource_share(*account.resource_share)
                                 : std::nullopt;
    for (int* count : {&account.succeeded, &account.failed})
        *count = std::clamp(*count, 0, 1'000'000'000);
    return account;
}

}  // namespace

Result<AccountManager> read_account_manager_files(std::string_view url_file,
                                                  std::string login_file) {
    if (trim(url_file).empty()) return {};
    const auto urls = XmlDocument::from_user(url_file, "acct_mgr", manager_url_file);
    if (!urls) return error_of(urls);
    Problems problems;
    auto manager = read_record<AccountManager>(urls->root(), problems, url_fields);
    if (!manager.url.empty()) manager.url = canonical_url(manager.url);
    if (trim(login_file).empty()) return manager;
    const auto login =
        XmlDocument::from_disk(std::move(login_file), "acct_mgr_login", manager_login_file);
    if (!login) return error_of(login);
    RecordReader in{login->root(), problems};
    login_fields(in, manager);
    return manager;
}

std::string write_manager_url_file(const AccountManager& manager) {
    return record_text("acct_mgr", manager, url_fields);
}

std::string write_manager_login_file(const AccountManager& manager) {
    return record_text("acct_mgr_login", manager, login_fields);
}

std::string write_account_manager_request(const AccountManagerFacts& facts) {
    const AccountManager& manager = facts.manager;
    const State& state = facts.state;
    const Host host = host_for_servers(state.host, facts.options);
    XmlWriter out{"acct_mgr_request"};
    out.field("authenticator", manager.authenticator);
    if (manager.authenticator.empty()) {
        out.field("name", manager.login);
        out.field("password_hash", manager.password_hash);
    }
    out.field("host_cpid", host.cpid);
    out.field("previous_host_cpid", manager.previous_host_cpid);
    out.field("domain_name", host.name);
    out.field("client_version", boinc_version);
    out.field("run_mode", name_of(state.run_mode.lasting));
    write_platforms(out, host);
    for (const Project& project : state.projects) write_attached_project(out, project, facts);
    out.open("working_global_preferences");
    write_preferences(out, facts.preferences);
    out.close();
    out.verbatim("global_preferences",
                 between(facts.web_preferences, "<global_preferences>", "</global_preferences>")
                     .value_or(""));
    write_host_info(out, host, facts.gpus);
    out.verbatim("opaque", manager.opaque);
    write_use_of_host(out, state, facts.now);
    if (manager.wants_all_tasks || manager.wants_begun_tasks) write_tasks(out, facts);
    return out.finish();
}

Result<AccountManagerReply> read_account_manager_reply(std::string text,
                                                       const AccountManager& known) {
    const auto document =
        XmlDocument::from_server(std::move(text), "acct_mgr_reply", "account manager's reply");
    if (!document) return error_of(document);
    if (const Result<> counted = check_record_counts(document->root()); !counted)
        return error_of(counted);
    AccountManagerReply reply{.manager = known};
    AccountManager& manager = reply.manager;
    manager.signing_key = manager.keywords = "";
    manager.is_dynamic = manager.hides_project_news = false;
    manager.wants_all_tasks = manager.wants_begun_tasks = false;

    Problems problems;
    RecordReader in{document->root(), problems};
    identity_fields(in, manager);
    am_user_fields(in, manager);
    in.field("error_num", reply.error_number);
    in.label("error", reply.error);
    in.label("error_msg", reply.error);
    in.field("message", reply.messages);
    in.field("repeat_sec", reply.repeat);
    in.label("host_venue", reply.venue);
    in.verbatim("global_preferences", reply.preferences);
    for (const XmlElement& list : in.take("rss_feeds")) manager.feeds = read_feeds(list.outer());
    for (const XmlElement& element : in.take("account")) {
        reply.accounts.push_back(read_am_account(element, problems));
    }
    if (std::max({manager.opaque.size(), manager.keywords.size(), reply.preferences.size()}) >
        longest_block) {
        return failure("account manager's reply: a block is longer than the limit of {} KiB",
                       longest_block >> 10);
    }
    if (!is_usable_signature(manager.signing_key)) manager.signing_key.clear();
    reply.repeat = std::clamp<Seconds>(reply.repeat, {}, std::chrono::days{30});
    return reply;
}

}  // namespace divvy
