#include "wire/status_rpc.h"

#include <algorithm>

#include "model/overloaded.h"
#include "model/version.h"
#include "wire/fields.h"
#include "wire/host_info.h"
#include "wire/preferences.h"
#include "wire/records.h"

namespace divvy {
namespace {

int process_state(std::optional<RunPhase> phase) {
    if (!phase) return 0;
    switch (*phase) {
        case RunPhase::running: return 1;
        case RunPhase::suspended: return 9;
        case RunPhase::stopping: return 8;
    }
    return 0;
}

void write_active_task(XmlWriter& out, const Task& task, const TaskActivity& activity) {
    constexpr int preempted = 1;
    constexpr int scheduled = 2;
    const Progress& progress = *task.progress;
    out.open("active_task");
    out.field("active_task_state", process_state(activity.phase));
    out.field("app_version_num", task.version_num);
    out.field("slot", progress.slot);
    out.field("pid", activity.pid);
    out.field("scheduler_state", activity.phase == RunPhase::running ? scheduled : preempted);
    out.field("checkpoint_cpu_time", progress.checkpoint.cpu_time);
    out.field("fraction_done", progress.current.fraction_done);
    out.field("current_cpu_time", progress.current.cpu_time);
    out.field("elapsed_time", progress.current.elapsed);
    out.field("working_set_size", progress.memory);
    out.field("working_set_size_smoothed", progress.memory);
    out.flag("too_large", activity.lacks_memory);
    out.close();
}

void write_result(XmlWriter& out, const Project& project, const Task& task,
                  const TaskActivity& activity) {
    out.open("result");
    fields::task_identity(out, task);
    fields::task_outcome(out, task);
    out.field("wu_name", task.workunit_name);
    out.field("project_url", project.url);
    out.field("report_deadline", task.deadline);
    out.field("received_time", task.received);
    out.field("completed_time", task.completed);
    out.field("estimated_cpu_time_remaining", activity.remaining);
    out.flag("ready_to_report", task.ready_to_report);
    out.flag("suspended_via_gui", task.suspended);
    out.flag("project_suspended_via_gui", project.suspended);
    out.flag("edf_scheduled", activity.is_under_pressure);
    out.flag("coproc_missing", activity.lacks_gpu);
    out.flag("scheduler_wait", !activity.waits_because.empty());
    out.field("scheduler_wait_reason", activity.waits_because);
    if (task.progress) write_active_task(out, task, activity);
    out.field("resources", activity.resources);
    out.close();
}

constexpr int suspended_by_user = 4;

int suspend_reason(const std::optional<Wait>& hold) {
    if (!hold) return 0;
    return std::visit(
        Overloaded{[](wait::OnBatteries) { return 1; }, [](wait::InUse) { return 2; },
                   [](wait::OutsideHours) { return 8; }, [](wait::Deserted) { return 128; },
                   [](wait::StartDelay) { return 256; },
                   [](const wait::ExclusiveProgram&) { return 512; },
                   [](wait::OtherLoad) { return 1024; }, [](wait::OverQuota) { return 2048; },
                   [](const auto&) { return suspended_by_user; }},
        *hold);
}

void write_mode(XmlWriter& out, const std::string& name, const ModeSetting& mode, int reason,
                Time now) {
    out.field(name + "_suspend_reason", reason);
    out.field(name + "_mode", mode.at(now));
    out.field(name + "_mode_perm", mode.lasting);
    out.field(name + "_mode_delay", std::max(Seconds{0}, mode.temporary_until - now));
}

}  // namespace

void write_server_version(XmlWriter& out) {
    out.open("server_version");
    out.field("major", boinc_major);
    out.field("minor", boinc_minor);
    out.field("release", boinc_release);
    out.close();
}

void write_cc_status(XmlWriter& out, const State& state, const Holds& holds, Time now) {
    constexpr int needs_no_connection = 2;
    out.open("cc_status");
    out.field("network_status", needs_no_connection);
    write_mode(out, "task", state.run_mode, suspend_reason(holds.computing), now);
    write_mode(out, "gpu", state.gpu_mode, suspend_reason(holds.gpus), now);
    write_mode(out, "network", state.network_mode,
               state.network_mode.is_off(now) ? suspended_by_user : suspend_reason(holds.network),
               now);
    out.close();
}

void write_projects(XmlWriter& out, const State& state) {
    out.record("project", state.projects, fields::project_status);
}

void write_results(XmlWriter& out, const State& state, bool active_only,
                   const ActivityOf& activity) {
    for (const Project& project : state.projects) {
        for (const Task& task : project.tasks) {
            if (task.progress || !active_only)
                write_result(out, project, task, activity(project, task));
        }
    }
}

void write_whole_state(XmlWriter& out, const State& state, const Preferences& preferences,
                       std::span<const Gpu> gpus, const ActivityOf& activity) {
    out.open("client_state");
    write_host_info(out, state.host, gpus);
    for (const Project& project : state.projects) {
        out.record("project", project, fields::project_status);
        out.record("app", project.apps, fields::app);
        for (const AppVersion& version : project.versions) {
            out.record("app_version", project.app_config.applied_to(version), fields::app_version);
        }
        for (const auto& [name, workunit] : project.workunits) {
            out.record("workunit", workunit, fields::workunit);
        }
        for (const Task& task : project.tasks)
            write_result(out, project, task, activity(project, task));
    }
    out.field("platform_name", state.host.platform);
    out.field("platform", state.host.platform);
    write_client_version(out);
    out.field("host_venue", state.venue);
    write_preferences(out, preferences);
    out.close();
}

void write_message(XmlWriter& out, const Message& message) {
    out.open("msg");
    out.field("project", message.project);
    out.field("pri", message.urgency);
    out.field("seqno", message.number);
    out.block("body", message.text);
    out.field("time", static_cast<std::int64_t>(message.time.time_since_epoch().count()));
    out.close();
}

}  // namespace divvy
