// The GUI RPCs that only show something.
#include <array>

#include "daemon/gui_rpc/rpc_calls.h"
#include "daemon/gui_rpc/status_views.h"
#include "model/base/text.h"
#include "plan/limits/capacity.h"
#include "wire/gui_rpc/explanation_rpc.h"
#include "wire/gui_rpc/gpu_rpc.h"
#include "wire/gui_rpc/status_rpc.h"
#include "wire/records/fields.h"
#include "wire/records/histories.h"
#include "wire/records/notices.h"

namespace divvy {
namespace {

template <auto View>
Result<> show(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    View(daemon, reply);
    return {};
}

int seen_in(const XmlElement& call) {
    return parse_integer(call.child("seqno").text()).value_or(0);
}

Result<> exchange_versions(Daemon& /*daemon*/, const XmlElement& /*call*/, XmlWriter& reply) {
    write_server_version(reply);
    return {};
}

// Divvy never asks anyone for a newer version. Some readers want a URL all the same.
Result<> get_newer_version(Daemon& /*daemon*/, const XmlElement& /*call*/, XmlWriter& reply) {
    reply.text("newer_version", "");
    reply.text("download_url", "https://boinc.berkeley.edu/download.php");
    return {};
}

Result<> get_results(Daemon& daemon, const XmlElement& call, XmlWriter& reply) {
    const XmlElement active_only = call.child("active_only");
    show_tasks(daemon, reply, active_only && parse_flag(active_only).value_or(false));
    return {};
}

Result<> get_old_results(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    write_reported_tasks(reply, daemon.state().reported_tasks);
    return {};
}

Result<> get_disk_usage(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    daemon.store().measure_disk();
    Bytes own;
    for (const Path& path : entries_of(daemon.dir().root()))
        own += size_of_file(path).value_or(Bytes{});
    write_disk_usage(reply, daemon.state(), own,
                     disk_for_projects(daemon.state(), daemon.inputs().preferences));
    return {};
}

Result<> get_messages(Daemon& daemon, const XmlElement& call, XmlWriter& reply) {
    show_messages(daemon.log(), reply, seen_in(call));
    return {};
}

Result<> get_message_count(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    reply.field("seqno", daemon.log().last_number());
    return {};
}

template <bool WithFeeds>
Result<> get_notices(Daemon& daemon, const XmlElement& call, XmlWriter& reply) {
    write_notices(reply, daemon.log().notices(), seen_in(call), WithFeeds);
    return {};
}

Result<> get_statistics(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    reply.open("statistics");
    reply.record(credit_history_root, daemon.state().projects, write_credit_history);
    return {};
}

Result<> get_daily_xfer_history(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    reply.open(traffic_history_root);
    write_traffic_history(reply, daemon.state().traffic);
    reply.close();
    return {};
}

Result<> get_proxy_settings(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    reply.keep_empty_fields();
    reply.record("proxy_info", daemon.state().proxy, fields::proxy);
    return {};
}

template <bool NamesPrograms>
Result<> get_gpus(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    write_gpu_reports(reply, daemon.gpu_reports(NamesPrograms));
    return {};
}

Result<> preview_gpu_policy(Daemon& daemon, const XmlElement& call, XmlWriter& reply) {
    return read_policy_change(call)
        .and_then([&](const PolicyChange& change) { return daemon.settings().config_with(change); })
        .map([&](const Config& config) {
            write_gpu_reports(reply, daemon.gpu_reports_under(config));
        });
}

template <bool NamesPrograms>
Result<> explain(Daemon& daemon, const XmlElement& call, XmlWriter& reply) {
    const std::string name = call.child("name").text();
    Explanation explanation = explanation_of(daemon, name, NamesPrograms);
    if (!name.empty() && explanation.tasks.empty()) return failure("there is no task \"{}\"", name);
    if (call.child("projects_only")) explanation.tasks.clear();
    write_explanation(reply, explanation);
    return {};
}

}  // namespace

std::span<const RpcCall> query_calls() {
    constexpr auto local = RpcCall::Access::local;
    constexpr auto password = RpcCall::Access::password;
    static constexpr auto calls = std::to_array<RpcCall>({
        {"exchange_versions", local, exchange_versions},
        {"get_newer_version", local, get_newer_version},
        {"get_cc_status", local, show<show_status>},
        {"get_state", local, show<show_whole_state>},
        {"get_simple_gui_info", local, show<show_simple_view>},
        {"get_screensaver_tasks", local, show<show_screensaver_view>},
        {"get_project_status", local, show<show_projects>},
        {"get_file_transfers", local, show<show_transfers>},
        {"get_host_info", local, show<show_host>},
        {"get_results", local, get_results},
        {"get_old_results", local, get_old_results},
        {"get_disk_usage", local, get_disk_usage},
        {"get_messages", local, get_messages},
        {"get_message_count", local, get_message_count},
        {"get_notices", password, get_notices<true>},
        {"get_notices_public", local, get_notices<false>},
        {"get_statistics", local, get_statistics},
        {"get_daily_xfer_history", local, get_daily_xfer_history},
        {"get_proxy_settings", password, get_proxy_settings},
        {"get_gpus", local, get_gpus<false>, get_gpus<true>},
        {"preview_gpu_policy", password, preview_gpu_policy},
        {"explain", local, explain<false>, explain<true>},
    });
    return calls;
}

}  // namespace divvy
