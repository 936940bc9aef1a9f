// The GUI RPCs that change something.
#include <array>

#include "daemon/core/clock.h"
#include "daemon/gui_rpc/rpc_calls.h"
#include "model/base/boinc_codes.h"
#include "model/base/text.h"
#include "state/lifecycle.h"
#include "state/project_events.h"
#include "wire/gui_rpc/gpu_rpc.h"
#include "wire/records/fields.h"

namespace divvy {
namespace {

Result<> quit(Daemon& daemon, const XmlElement& /*call*/) {
    if (!daemon.is_shutting_down()) daemon.shut_down();
    return {};
}

Result<> reread_cc_config(Daemon& daemon, const XmlElement& /*call*/) {
    daemon.log().info("Re-reading cc_config.xml");
    daemon.settings().read_all();
    return {};
}

Result<> read_global_prefs_override(Daemon& daemon, const XmlElement& /*call*/) {
    daemon.log().info("Re-reading the preferences");
    daemon.settings().read_preferences();
    daemon.runner().refresh_init_data("");
    return {};
}

Result<> set_gpu_policy(Daemon& daemon, const XmlElement& call) {
    return read_policy_change(call).and_then(
        [&](const PolicyChange& change) { return daemon.settings().change_policy(change); });
}

template <ModeSetting State::*Member>
Result<> set_mode(Daemon& daemon, const XmlElement& call) {
    ModeSetting& setting = daemon.store().edit(Change::setting).*Member;
    std::optional<Mode> mode;
    if (call.child("always")) mode = Mode::always;
    if (call.child("auto")) mode = Mode::automatic;
    if (call.child("never")) mode = Mode::off;
    if (call.child("restore")) mode = setting.lasting;
    if (!mode) return failure("Missing mode");
    const Seconds duration{parse_number(call.child("duration").text()).value_or(0)};
    if (duration > Seconds{0}) {
        setting = {setting.lasting, *mode, wall_clock() + duration};
    } else {
        setting = {*mode};
    }
    return {};
}

template <auto Act>
Result<> on_task(Daemon& daemon, const XmlElement& call) {
    const Project* const project = daemon.state().project(call.child("project_url").text());
    if (project == nullptr) return failure("No such project");
    const Task* const task = project->task(call.child("name").text());
    if (task == nullptr) return failure("no such result");
    Act(daemon, *project, *task);
    return {};
}

template <bool Suspended>
void suspend_task(Daemon& daemon, const Project& project, const Task& task) {
    daemon.store().send(project.id_of(task), task_event::Suspended{Suspended});
}

void abort_task(Daemon& daemon, const Project& project, const Task& task) {
    daemon.runner().abort(project.id_of(task), {code::aborted_by_user, "aborted by the user"});
}

template <bool Abort>
Result<> on_transfer(Daemon& daemon, const XmlElement& call) {
    const Project* const project = daemon.state().project(call.child("project_url").text());
    if (project == nullptr) return failure("No such project");
    const File* const file = project->file(call.child("filename").text());
    if (file == nullptr) return failure("No such file");
    for (const auto& [name, direction] : wanted_transfers(*project)) {
        if (name != file->name) continue;
        daemon.store().send(FileId{project->url, name}, file_event::Retried{});
        if (Abort) daemon.transfers().abort(*project, *file, direction);
        return {};
    }
    return failure("No such transfer waiting");
}

Result<> set_host_info(Daemon& daemon, const XmlElement& call) {
    const XmlElement host = call.child("host_info");
    if (!host) return failure("Missing host_info");
    const std::string product = host.child("product_name").text();
    if (!product.empty()) daemon.store().edit(Change::setting).host.product_name = product;
    return {};
}

Result<> reset_host_info(Daemon& daemon, const XmlElement& /*call*/) {
    daemon.settings().read_all();
    return {};
}

// Managers translate for themselves.
Result<> set_language(Daemon& /*daemon*/, const XmlElement& call) {
    return call.child("language") ? Result<>{} : failure("no language found");
}

Result<> run_benchmarks(Daemon& daemon, const XmlElement& /*call*/) {
    daemon.host_monitor().run_benchmarks();
    return {};
}

Result<> set_proxy_settings(Daemon& daemon, const XmlElement& call) {
    Problems problems;
    const auto proxy = read_record<Proxy>(call.child("proxy_info"), problems, fields::proxy);
    if (!problems.empty()) return failure("{}", problems.front().cause);
    daemon.store().edit(Change::setting).proxy = proxy;
    daemon.runner().refresh_init_data("");
    return {};
}

Result<> network_available(Daemon& daemon, const XmlElement& /*call*/) {
    daemon.store().send(NetworkAvailable{});
    return {};
}

}  // namespace

std::span<const RpcCall> command_calls() {
    constexpr auto password = RpcCall::Access::password;
    static constexpr auto calls = std::to_array<RpcCall>({
        {"quit", password, succeed<quit>},
        {"read_cc_config", password, succeed<reread_cc_config>},
        {"read_global_prefs_override", password, succeed<read_global_prefs_override>},
        {"set_gpu_policy", password, succeed<set_gpu_policy>},
        {"set_run_mode", password, succeed<set_mode<&State::run_mode>>},
        {"set_gpu_mode", password, succeed<set_mode<&State::gpu_mode>>},
        {"set_network_mode", password, succeed<set_mode<&State::network_mode>>},
        {"network_available", password, succeed<network_available>},
        {"suspend_result", password, succeed<on_task<suspend_task<true>>>},
        {"resume_result", password, succeed<on_task<suspend_task<false>>>},
        {"abort_result", password, succeed<on_task<abort_task>>},
        {"retry_file_transfer", password, succeed<on_transfer<false>>},
        {"abort_file_transfer", password, succeed<on_transfer<true>>},
        {"set_host_info", password, succeed<set_host_info>},
        {"reset_host_info", password, succeed<reset_host_info>},
        {"set_language", password, succeed<set_language>},
        {"run_benchmarks", password, succeed<run_benchmarks>},
        {"set_proxy_settings", password, succeed<set_proxy_settings>},
    });
    return calls;
}

}  // namespace divvy
