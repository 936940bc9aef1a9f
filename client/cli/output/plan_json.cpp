#include "cli/output/as_json.h"
#include "cli/output/json.h"

namespace divvy {
namespace {

Json fetch_json(const FetchExplanation& fetch) {
    return {{"resource", fetch.resource},
            {"asked", fetch.is_asked},
            {"seconds", fetch.duration.count()},
            {"instances", fetch.instances},
            {"code", fetch.code},
            {"reason", fetch.reason}};
}

Json project_json(const ProjectExplanation& project) {
    return {{"url", project.url},
            {"name", project.name},
            {"share_percent", project.due.percent()},
            {"recent_percent", project.recent.percent()},
            {"resources", list_of(project.resources, fetch_json)}};
}

Json explanation_json(const Explanation& explanation) {
    return {{"tasks", list_of(explanation.tasks, task_json)},
            {"projects", list_of(explanation.projects, project_json)}};
}

TaskExplanation as_reported(const FinishedTask& task) {
    const bool is_on_gpu = task.kind.device != cpu_resource && !task.kind.device.empty();
    return {.name = task.name,
            .project_url = task.kind.project_url,
            .project_name = task.kind.project_name,
            .app = task.kind.app,
            .state = "finished",
            .code = task.diagnosis ? task.diagnosis->code : "succeeded",
            .reason = task.diagnosis ? task.diagnosis->cause : "It succeeded",
            .gpus = is_on_gpu ? Strings{task.kind.device_label} : Strings{},
            .wall = task.wall,
            .weighted = task.weighted};
}

Json results_json(const ProjectOutcome& outcome, const SimulationReport& report) {
    return {{"finished", outcome.finished},
            {"failed", outcome.failed},
            {"missed_deadlines", outcome.missed},
            {"lost_seconds", outcome.lost.count()},
            {"credit_per_hour", report.per_hour(outcome.credit)}};
}

Json outcome_json(const ProjectOutcome& project, const SimulationReport& report) {
    const std::optional<double> error = project.share_error();
    Json json{{"url", project.url},
              {"name", project.name},
              {"due_percent", 100 * project.due},
              {"got_percent", 100 * project.got},
              {"share_error_percent", error ? Json(100 * *error) : Json(nullptr)},
              {"fetched", project.fetched},
              {"on_hand", project.on_hand}};
    json.update(results_json(project, report));
    return json;
}

Json device_json(const DeviceOutcome& device) {
    return {{"id", device.id},
            {"label", device.label},
            {"name", or_null(device.name)},
            {"available_seconds", device.available.count()},
            {"idle_percent", 100 * device.part_of_time(device.idle)},
            {"short_batch_percent", 100 * device.part_of_time(device.short_batch)},
            {"mixed_percent", 100 * device.part_of_time(device.mixed)}};
}

Json trace_json(const SimulationReport& report) {
    const auto run_json = [&](const RunRecord& run) -> Json {
        const SimulatedAppName& app = report.apps[run.app];
        return {{"task", run.task},       {"project_url", report.projects[app.project].url},
                {"app", app.name},        {"gpu_ids", run.gpu_ids},
                {"cpus", run.cpus},       {"start", run.start.count()},
                {"end", run.end.count()}, {"outcome", run.outcome}};
    };
    const auto request_json = [&](const RequestRecord& request) -> Json {
        return {
            {"time", request.time.count()},   {"project_url", report.projects[request.project].url},
            {"resource", request.resource},   {"seconds", request.duration.count()},
            {"instances", request.instances}, {"tasks", request.tasks}};
    };
    return {{"runs", list_of(report.runs, run_json)},
            {"requests", list_of(report.requests, request_json)},
            {"at_end", explanation_json(report.at_end)}};
}

}  // namespace

Json task_json(const TaskExplanation& task) {
    return {{"name", task.name},
            {"project_url", task.project_url},
            {"project_name", task.project_name},
            {"app", or_null(task.app)},
            {"state", task.state},
            {"code", task.code},
            {"reason", task.reason},
            {"gpus", task.gpus},
            {"cpus", task.cpus},
            {"remaining_seconds", task.remaining.count()},
            {"wall_seconds", task.wall.count()},
            {"weighted_seconds", task.weighted.count()},
            {"deadline", task.deadline == Time{} ? Json(nullptr)
                                                 : Json(task.deadline.time_since_epoch().count())},
            {"deadline_at_risk", task.is_at_risk}};
}

std::string explanation_as_json(const Explanation& explanation,
                                const std::optional<FinishedTask>& finished) {
    Json json = explanation_json(explanation);
    if (!finished) return text_of(json);
    if (explanation.tasks.empty()) json["tasks"].push_back(task_json(as_reported(*finished)));
    Json& task = json["tasks"].front();
    task["finished"] = finished_json(*finished, true);
    for (const char* name : {"exit_status", "cause", "cure"}) task[name] = task["finished"][name];
    return text_of(json);
}

std::string simulation_as_json(const SimulationReport& report, bool with_trace) {
    Json json{{"simulated", true},
              {"days", report.length / std::chrono::days{1}},
              {"assumptions", report.assumptions},
              {"worst_share_error_percent", 100 * report.worst_share_error()}};
    json.update(results_json(report.totals(), report));
    json["projects"] = list_of(
        report.projects, [&](const ProjectOutcome& each) { return outcome_json(each, report); });
    json["devices"] = list_of(report.devices, device_json);
    if (with_trace) json.update(trace_json(report));
    return text_of(json);
}

}  // namespace divvy
