#include "boinccmd/stock_commands.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "boinccmd/error_text.h"
#include "boinccmd/handlers.h"

namespace divvy {
namespace boinccmd {
namespace {

constexpr std::string_view mode_operands = "always|auto|never [SECONDS]";

constexpr auto commands = std::to_array<StockCommand>({
    {"--client_version", "", "the client's BOINC version", show_version},
    {"--get_state", "", "projects, apps, workunits, tasks and uptime", show_state},
    {"--get_simple_gui_info", "", "projects, and the tasks that have begun", show_simple_info},
    {"--get_project_status", "", "each project", show_projects},
    {"--get_project_urls", "", "each project's URL", show_project_urls},
    {"--get_tasks", "", "each task", show_tasks},
    {"--get_task_summary", "[pcedsrw]",
     "a line for each task: project, completion, elapsed, deadline, status, resources, workunit",
     show_task_summary},
    {"--get_old_tasks", "", "tasks reported in the last hour", show_old_tasks},
    {"--get_file_transfers", "", "uploads and downloads", show_transfers},
    {"--get_daily_xfer_history", "", "bytes sent and received on each day", show_daily_traffic},
    {"--get_disk_usage", "", "disk space, by project", show_disk_usage},
    {"--get_host_info", "", "the computer and its GPUs", show_host},
    {"--get_cc_status", "", "modes, and what is suspended", show_modes},
    {"--get_proxy_settings", "", "the proxies in use", show_proxy},
    {"--get_app_config", "URL", "a project's app_config.xml", show_app_config},
    {"--get_message_count", "", "the last message's number", show_message_count},
    {"--get_messages", "[NUMBER]", "the log, after that message", show_messages},
    {"--get_notices", "[NUMBER]", "notices, after that one", show_notices},
    {"--task", "URL NAME suspend|resume|abort", "control a task", change_task},
    {"--file_transfer", "URL FILE retry|abort", "control a transfer", change_transfer},
    {"--project", "URL OPERATION",
     "update, suspend, resume, nomorework, allowmorework, reset, detach, detach_when_done or "
     "dont_detach_when_done",
     change_project},
    {"--project_attach", "URL KEY", "join a project", attach_project},
    {"--get_project_config", "URL", "what a project asks of new accounts", show_project_config},
    {"--lookup_account", "URL EMAIL PASSWORD", "find an account's key", look_up_account},
    {"--create_account", "URL EMAIL PASSWORD NAME", "make an account", create_account},
    {"--acct_mgr", "attach|info|sync|detach [URL NAME PASSWORD]",
     "join, show, contact or leave an account manager", use_manager},
    {"--join_acct_mgr", "URL NAME PASSWORD", "as --acct_mgr attach", join_manager},
    {"--quit_acct_mgr", "", "as --acct_mgr detach", leave_manager},
    {"--set_run_mode", mode_operands, "when to compute",
     [](Session& session) { set_mode(session, "set_run_mode"); }},
    {"--set_gpu_mode", mode_operands, "when to use GPUs",
     [](Session& session) { set_mode(session, "set_gpu_mode"); }},
    {"--set_network_mode", mode_operands, "when to use the network",
     [](Session& session) { set_mode(session, "set_network_mode"); }},
    {"--set_proxy_settings", "HOST PORT USER PASSWORD HOST PORT USER PASSWORD HOSTS",
     "an HTTP proxy, a SOCKS proxy, and the hosts that need neither", set_proxy},
    {"--set_host_info", "PRODUCT", "name the computer's model", set_product_name},
    {"--reset_host_info", "", "look at the CPUs and memory again",
     [](Session& session) { session.order("reset_host_info"); }},
    {"--network_available", "", "retry what waits for the network",
     [](Session& session) { session.ask("network_available"); }},
    {"--run_benchmarks", "", "measure the CPUs' speed",
     [](Session& session) { session.order("run_benchmarks"); }},
    {"--read_cc_config", "", "read cc_config.xml and each app_config.xml again", reread_config},
    {"--read_global_prefs_override", "", "read global_prefs_override.xml again",
     [](Session& session) { session.order("read_global_prefs_override"); }},
    {"--quit", "", "stop the client", [](Session& session) { session.order("quit"); }},
});

// Optional operands are written in brackets, and come after the required ones.
std::size_t required_operands(const StockCommand& command) {
    const std::string_view required = command.operands.substr(0, command.operands.find(" ["));
    if (required.empty() || required.starts_with('[')) return 0;
    return std::ranges::count(required, ' ') + 1;
}

int give_up(const std::string& reason) {
    fmt::print(stderr, "divvycmd: {}\n", reason);
    return status::misused;
}

}  // namespace
}  // namespace boinccmd

std::span<const StockCommand> stock_commands() {
    return boinccmd::commands;
}

int run_stock_command(const RpcTarget& target, std::span<const std::string> words) {
    using namespace boinccmd;
    const StockCommand& command = *std::ranges::find(commands, words.front(), &StockCommand::name);
    if (words.size() <= required_operands(command))
        return give_up(fmt::format("{} takes {}", command.name, command.operands));
    Result<RpcClient> client = RpcClient::connect(target);
    if (!client) return give_up(client.error());
    Session session{std::move(*client), words.subspan(1)};
    command.run(session);
    if (session.status() < 0)
        fmt::print(stderr, "Operation failed: {}\n", error_text(session.status()));
    return session.status();
}

}  // namespace divvy
