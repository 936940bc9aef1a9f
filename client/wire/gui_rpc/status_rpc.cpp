#include "wire/gui_rpc/status_rpc.h"

#include <algorithm>

#include "model/base/boinc_codes.h"
#include "model/base/overloaded.h"
#include "model/base/version.h"
#include "wire/config/preferences.h"
#include "wire/records/fields.h"
#include "wire/records/host_info.h"
#include "wire/records/records.h"

namespace divvy {
namespace {

void write_mode(XmlWriter& out, const std::string& name, const ModeSetting& mode, int reason,
                Time now) {
    out.field(name + "_suspend_reason", reason);
    out.field(name + "_mode", mode.at(now));
    out.field(name + "_mode_perm", mode.lasting);
    out.field(name + "_mode_delay", std::max(Seconds{0}, mode.temporary_until - now));
}

}  // namespace

int suspend_reason(const std::optional<Wait>& suspension) {
    if (!suspension) return 0;
    return std::visit(
        Overloaded{[](wait::OnBatteries) { return suspend_code::on_batteries; },
                   [](wait::InUse) { return suspend_code::in_use; },
                   [](wait::OutsideHours) { return suspend_code::time_of_day; },
                   [](wait::Deserted) { return suspend_code::no_recent_input; },
                   [](const wait::DiskFault&) { return suspend_code::disk_full; },
                   [](wait::StartDelay) { return suspend_code::start_delay; },
                   [](const wait::ExclusiveProgram&) { return suspend_code::exclusive_program; },
                   [](wait::OtherLoad) { return suspend_code::other_load; },
                   [](wait::OverQuota) { return suspend_code::network_quota; },
                   [](const auto&) { return suspend_code::by_user; }},
        *suspension);
}

void write_server_version(XmlWriter& out) {
    out.open("server_version");
    out.field("major", boinc_major);
    out.field("minor", boinc_minor);
    out.field("release", boinc_release);
    out.close();
}

void write_cc_status(XmlWriter& out, const State& state, const Options& options,
                     const SuspendReasons& suspensions, Time now) {
    constexpr int needs_no_connection = 2;
    out.open("cc_status");
    out.field("network_status", needs_no_connection);
    out.field("ams_password_error", state.account_manager.has_refused_password);
    write_mode(out, "task", state.run_mode, suspend_reason(suspensions.computing), now);
    write_mode(out, "gpu", state.gpu_mode, suspend_reason(suspensions.gpus), now);
    write_mode(out, "network", state.network_mode,
               state.network_mode.is_off(now) ? suspend_code::by_user
                                              : suspend_reason(suspensions.network),
               now);
    out.field("disallow_attach", options.disallow_attach);
    out.field("simple_gui_only", options.simple_gui_only);
    out.field("max_event_log_lines", options.max_event_log_lines);
    out.close();
}

void write_whole_state(XmlWriter& out, const StateView& view, const ProjectActivityOf& projects,
                       const ActivityOf& tasks) {
    const State& state = view.state;
    constexpr std::size_t usual_length = 1500;  // of a task with its workunit
    out.reserve(usual_length * state.task_count());
    out.open("client_state");
    write_host_info(out, view.host, view.gpus);
    for (const auto& [name, type] : {std::pair{"have_cuda", nvidia_type}, {"have_ati", amd_type}}) {
        out.flag(name, std::ranges::any_of(view.gpus, [wanted = type](const Gpu& gpu) {
                     return gpu.is_used() && gpu.type == wanted;
                 }));
    }
    write_use_of_host(out, state, view.now);
    for (const Project& project : state.projects) {
        write_project_status(out, state, project, projects(project));
        out.abridge();
        for (App app : project.apps) {
            if (app.friendly_name.empty()) app.friendly_name = app.name;
            out.record("app", app, fields::app);
        }
        for (const AppVersion& sent : project.versions) {
            AppVersion version = project.app_config.applied_to(sent);
            version.flops = version.speed();
            if (version.platform.empty()) version.platform = state.host.platform;
            out.record("app_version", version, fields::stock_app_version);
        }
        for (const auto& [name, workunit] : project.workunits) {
            out.record("workunit", workunit, fields::workunit);
        }
        out.abridge(false);
        ResultWriter results{out, project};
        for (const Task& task : project.tasks) results.write(task, tasks(project, task));
    }
    out.field("platform_name", state.host.platform);
    write_client_version(out);
    out.field("executing_as_daemon", false);
    out.field("platform", state.host.platform);
    out.field("platform", view.host.other_platforms);
    write_preferences(out, view.preferences);
    if (!state.venue.empty()) out.field("host_venue", state.venue);
    out.close();
}

void write_disk_usage(XmlWriter& out, const State& state, Bytes own, Bytes allowed) {
    const auto write = [&](const char* name, Bytes bytes) {
        out.field(name, static_cast<double>(bytes.count));
    };
    out.open("disk_usage_summary");
    for (const Project& project : state.projects) {
        out.open("project");
        out.field("master_url", project.url);
        write("disk_usage", project.disk_used);
        out.close();
    }
    write("d_total", state.host.disk_total);
    write("d_free", state.host.disk_free);
    write("d_boinc", own);
    write("d_allowed", allowed);
    out.close();
}

void write_message(XmlWriter& out, const Message& message) {
    out.open("msg");
    out.text("project", message.project);
    out.field("pri", message.urgency);
    out.field("seqno", message.number);
    out.block("body", message.text);
    out.field("time", static_cast<std::int64_t>(message.time.time_since_epoch().count()));
    out.close();
}

}  // namespace divvy
