// The GUI RPCs that attach, steer and detach projects and account managers.
#include <array>

#include "daemon/core/clock.h"
#include "daemon/gui_rpc/rpc_calls.h"
#include "daemon/projects/projects.h"
#include "wire/xml/record_reader.h"

namespace divvy {
namespace {

bool asks_for_file(const XmlElement& call) {
    const XmlElement flag = call.child("use_config_file");
    return flag && parse_flag(flag).value_or(false);
}

Result<> project_attach(Daemon& daemon, const XmlElement& call) {
    Account account{.url = call.child("project_url").text(),
                    .authenticator = call.child("authenticator").text(),
                    .project_name = call.child("project_name").text()};
    if (asks_for_file(call))
        account = account_to_init(daemon.store(), daemon.log()).value_or(Account{});
    if (account.url.empty()) return failure("Missing URL");
    return attach_project(daemon.store(), daemon.log(), daemon.inputs().config.options, account)
        .map([&] {
            daemon.store().edit(Change::circumstance, canonical_url(account.url)).asked_by_user =
                wall_clock();
        });
}

// Attaching itself has succeeded or failed by the time that it is answered.
Result<> project_attach_poll(Daemon& /*daemon*/, const XmlElement& /*call*/, XmlWriter& reply) {
    reply.open("project_attach_reply");
    reply.field("error_num", 0);
    return {};
}

Result<> get_project_init_status(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    const Account account = account_to_init(daemon.store(), daemon.log()).value_or(Account{});
    reply.keep_empty_fields();
    reply.open("get_project_init_status");
    reply.field("url", account.url);
    reply.field("name", account.project_name);
    reply.flag("has_account_key", !account.authenticator.empty());
    return {};
}

template <auto Act>
Result<> on_project(Daemon& daemon, const XmlElement& call) {
    Project* const project =
        daemon.store().edit(Change::setting).project(call.child("project_url").text());
    if (project == nullptr) return failure("No such project");
    for (const auto& [name, deed] :
         {std::pair{"project_update", "update requested"},
          {"project_suspend", "project suspended"},
          {"project_resume", "project resumed"},
          {"project_nomorework", "work fetch suspended"},
          {"project_allowmorework", "work fetch resumed"},
          {"project_detach_when_done", "detach when done set"},
          {"project_dont_detach_when_done", "detach when done cleared"}}) {
        if (call.is(name)) daemon.log().info(*project, fmt::format("{} by user", deed));
    }
    return Act(daemon, *project);
}

template <bool Project::*Flag, bool Value>
Result<> set_flag(Daemon& /*daemon*/, Project& project) {
    project.*Flag = Value;
    return {};
}

template <bool Value>
Result<> set_detach_when_done(Daemon& /*daemon*/, Project& project) {
    project.detach_when_done = project.no_new_work = Value;
    return {};
}

Result<> update(Daemon& daemon, Project& project) {
    daemon.project_ops().update(project);
    return {};
}

Result<> reset(Daemon& daemon, Project& project) {
    daemon.project_ops().reset(project);
    return {};
}

Result<> detach(Daemon& daemon, Project& project) {
    if (project.attached_via_acct_mgr)
        return failure("the account manager would attach it again; detach it there");
    daemon.project_ops().detach(project);
    return {};
}

Result<> acct_mgr_rpc(Daemon& daemon, const XmlElement& call) {
    AccountManagerLink& manager = daemon.account_manager();
    if (asks_for_file(call)) return manager.synchronise();
    if (!call.child("url")) return failure("Missing URL");
    const std::string url = call.child("url").text();
    if (!url.empty())
        return manager.join(url, call.child("name").text(), call.child("password").text());
    manager.leave();
    return {};
}

Result<> acct_mgr_rpc_poll(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    const AccountManagerLink::Outcome& outcome = daemon.account_manager().outcome();
    reply.open("acct_mgr_rpc_reply");
    reply.field("message", outcome.message);
    reply.field("error_num", outcome.code);
    return {};
}

Result<> acct_mgr_info(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    const AccountManager& manager = daemon.state().account_manager;
    reply.keep_empty_fields();
    reply.open("acct_mgr_info");
    reply.field("acct_mgr_url", manager.url);
    reply.field("acct_mgr_name", manager.name);
    reply.flag("have_credentials", manager.is_joined());
    return {};
}

}  // namespace

std::span<const RpcCall> project_calls() {
    constexpr auto password = RpcCall::Access::password;
    static constexpr auto calls = std::to_array<RpcCall>({
        {"project_attach", password, succeed<project_attach>},
        {"project_attach_poll", password, project_attach_poll},
        {"get_project_init_status", password, get_project_init_status},
        {"project_update", password, succeed<on_project<update>>},
        {"project_suspend", password, succeed<on_project<set_flag<&Project::suspended, true>>>},
        {"project_resume", password, succeed<on_project<set_flag<&Project::suspended, false>>>},
        {"project_nomorework", password,
         succeed<on_project<set_flag<&Project::no_new_work, true>>>},
        {"project_allowmorework", password,
         succeed<on_project<set_flag<&Project::no_new_work, false>>>},
        {"project_detach_when_done", password, succeed<on_project<set_detach_when_done<true>>>},
        {"project_dont_detach_when_done", password,
         succeed<on_project<set_detach_when_done<false>>>},
        {"project_reset", password, succeed<on_project<reset>>},
        {"project_detach", password, succeed<on_project<detach>>},
        {"acct_mgr_rpc", password, succeed<acct_mgr_rpc>},
        {"acct_mgr_rpc_poll", password, acct_mgr_rpc_poll},
        {"acct_mgr_info", password, acct_mgr_info},
    });
    return calls;
}

}  // namespace divvy
