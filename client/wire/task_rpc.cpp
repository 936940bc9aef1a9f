#include "wire/task_rpc.h"

namespace divvy {
namespace {

int process_state(const std::optional<TaskActivity::Process>& process) {
    if (!process) return 0;
    switch (process->phase) {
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
    const auto& current = progress.current;
    out.open("active_task");
    out.field("active_task_state", process_state(activity.process));
    out.field("app_version_num", task.version_num);
    out.field("slot", progress.slot);
    out.field("pid", activity.process ? activity.process->pid : 0);
    out.field("scheduler_state", activity.is_running() ? scheduled : preempted);
    out.field("checkpoint_cpu_time", progress.checkpoint.cpu_time);
    out.field("fraction_done", current.fraction_done);
    out.field("current_cpu_time", current.cpu_time);
    out.field("elapsed_time", current.elapsed);
    out.field("working_set_size", progress.memory);
    out.field("working_set_size_smoothed", progress.memory);
    out.field("swap_size", progress.address_space);
    // Divvy does not measure these.
    for (const char* name : {"page_fault_rate", "bytes_sent", "bytes_received"}) {
        out.field(name, 0.0);
    }
    out.flag("too_large", activity.lacks_memory);
    if (current.elapsed > Seconds{0}) {
        out.field("progress_rate", current.fraction_done / current.elapsed.count());
    }
    if (activity.process && !activity.process->graphics_program.empty()) {
        out.field("graphics_exec_path", activity.process->graphics_program);
        out.field("slot_path", activity.process->slot);
    }
    out.close();
}

}  // namespace

void write_result(XmlWriter& out, const Project& project, const Task& task,
                  const TaskActivity& activity) {
    out.open("result");
    out.text("name", task.name);
    out.text("wu_name", task.workunit_name);
    out.field("platform", task.platform.empty() ? activity.host_platform : task.platform);
    out.field("version_num", task.version_num);
    out.text("plan_class", task.plan_class);
    out.text("project_url", project.url);
    out.field("final_cpu_time", task.final_cpu_time);
    out.field("final_elapsed_time", task.final_elapsed);
    out.field("exit_status", task.exit_status);
    out.field("state", task.state);
    out.field("report_deadline", task.deadline);
    out.field("received_time", task.received);
    out.field("estimated_cpu_time_remaining", activity.remaining);
    if (!task.has_work_left()) {
        out.field("completed_time", task.completed);
        out.field("final_peak_working_set_size", task.final_peak_memory);
        out.field("final_peak_disk_usage", task.final_peak_disk);
    }
    out.flag("ready_to_report", task.ready_to_report);
    out.flag("suspended_via_gui", task.suspended);
    out.flag("project_suspended_via_gui", project.suspended);
    out.flag("report_immediately", task.report_immediately);
    out.flag("edf_scheduled", activity.process && activity.process->is_under_pressure);
    out.flag("coproc_missing", activity.lacks_gpu);
    if (!activity.waits_because.empty()) {
        out.flag("scheduler_wait", true);
        out.text("scheduler_wait_reason", activity.waits_because);
    }
    if (task.progress) write_active_task(out, task, activity);
    if (!activity.resources.empty()) out.text("resources", activity.resources);
    out.close();
}

void write_results(XmlWriter& out, const State& state, TaskChoice choice,
                   const ActivityOf& activity) {
    constexpr std::size_t usual_length = 1000;
    std::size_t count = 0;
    for (const Project& project : state.projects) count += project.tasks.size();
    if (choice == TaskChoice::all) out.reserve(usual_length * count);
    for (const Project& project : state.projects) {
        for (const Task& task : project.tasks) {
            if (choice != TaskChoice::all && !task.progress) continue;
            const TaskActivity& shown = activity(project, task);
            if (choice != TaskChoice::running || shown.is_running())
                write_result(out, project, task, shown);
        }
    }
}

void write_reported_tasks(XmlWriter& out, const std::deque<ReportedTask>& tasks) {
    out.open("old_results");
    for (const ReportedTask& task : tasks) {
        out.open("old_result");
        out.text("project_url", task.id.project_url);
        out.text("result_name", task.id.name);
        out.text("app_name", task.app);
        out.field("exit_status", task.exit_status);
        out.field("elapsed_time", task.elapsed);
        out.field("cpu_time", task.cpu_time);
        out.field("completed_time", task.completed);
        out.field("create_time", task.reported);
        out.close();
    }
    out.close();
}

}  // namespace divvy
