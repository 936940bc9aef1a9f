// Tasks as stock BOINC's GUI RPCs show them.
#include "wire/gui_rpc/status_rpc.h"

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
    const Progress& progress = *task.progress();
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
    if (activity.process) {
        out.field("web_graphics_url", activity.process->views.web_graphics_url);
        out.field("remote_desktop_addr", activity.process->views.remote_desktop);
    }
    const auto* const running = std::get_if<task_state::Running>(&task.state);
    out.flag("want_network", running != nullptr && running->waits_for_network);
    out.close();
}

auto facts_of(const Task& task) {
    const ResultStatus status = task.status();
    return std::pair{std::tie(task.platform, task.version_num, task.plan_class, task.final_cpu_time,
                              task.final_elapsed),
                     std::pair{status.exit_status, status.result}};
}

}  // namespace

// Neighbouring tasks mostly share these fields, and copying the text is faster than formatting it.
void ResultWriter::write_facts(const Task& task, const TaskActivity& activity) {
    if (last_ != nullptr && facts_of(*last_) == facts_of(task))
        return out_.repeat(facts_begin_, facts_end_);
    last_ = &task;
    facts_begin_ = out_.position();
    out_.field("platform", task.platform.empty() ? activity.host_platform : task.platform);
    out_.field("version_num", task.version_num);
    out_.text("plan_class", task.plan_class);
    out_.text("project_url", project_.url);
    out_.field("final_cpu_time", task.final_cpu_time);
    out_.field("final_elapsed_time", task.final_elapsed);
    out_.field("exit_status", task.status().exit_status);
    out_.field("state", task.status().result);
    facts_end_ = out_.position();
}

void ResultWriter::write(const Task& task, const TaskActivity& activity) {
    out_.open("result");
    out_.text("name", task.name);
    out_.text("wu_name", task.workunit_name);
    write_facts(task, activity);
    out_.field("report_deadline", task.deadline);
    out_.field("received_time", task.received);
    out_.field("estimated_cpu_time_remaining", activity.remaining);
    if (!task.has_work_left()) {
        out_.field("completed_time", task.status().completed);
        out_.field("final_peak_working_set_size", task.final_peak_memory);
        out_.field("final_peak_disk_usage", task.final_peak_disk);
    }
    if (differ(task.wall_time(), task.weighted_time()))
        out_.field("divvy_wall_time", task.wall_time());
    out_.flag("ready_to_report", task.is_ready_to_report());
    out_.flag("suspended_via_gui", task.suspended);
    out_.flag("project_suspended_via_gui", project_.suspended);
    out_.flag("report_immediately", task.report_immediately);
    out_.flag("edf_scheduled", activity.process && activity.process->is_under_pressure);
    out_.flag("network_wait", activity.lacks_network);
    out_.flag("coproc_missing", activity.lacks_gpu);
    if (!activity.waits_because.empty()) {
        out_.flag("scheduler_wait", true);
        out_.text("scheduler_wait_reason", plain_name(activity.waits_because));
    }
    if (task.progress() != nullptr) write_active_task(out_, task, activity);
    if (!activity.resources.empty()) out_.text("resources", activity.resources);
    out_.close();
}

void write_results(XmlWriter& out, const State& state, TaskChoice choice,
                   const ActivityOf& activity) {
    constexpr std::size_t usual_length = 1000;
    if (choice == TaskChoice::all) out.reserve(usual_length * state.task_count());
    for (const Project& project : state.projects) {
        ResultWriter results{out, project};
        for (const Task& task : project.tasks) {
            if (choice != TaskChoice::all && task.progress() == nullptr) continue;
            const TaskActivity& shown = activity(project, task);
            if (choice != TaskChoice::running || shown.is_running()) results.write(task, shown);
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
