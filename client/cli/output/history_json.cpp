// The JSON of finished and stats.
#include <array>
#include <cmath>

#include "cli/output/as_json.h"
#include "cli/output/json.h"
#include "view/stats_text.h"

namespace divvy {
namespace {

Json to_thousandths(std::optional<double> number) {
    return number ? Json(std::round(*number * 1000) / 1000) : Json(nullptr);
}

Json seconds_json(std::optional<Seconds> time) {
    return time ? to_thousandths(time->count()) : Json(nullptr);
}

Json bytes_json(std::optional<Bytes> size) {
    return size ? Json(size->count) : Json(nullptr);
}

Json work_kind_json(const WorkKind& kind) {
    return {{"project_url", kind.project_url},
            {"project_name", kind.project_name},
            {"app", or_null(kind.app)},
            {"version_num", kind.version_num},
            {"plan_class", or_null(kind.plan_class)},
            {"device", or_null(kind.device_label)},
            {"device_id", or_null(kind.device)},
            {"device_name", or_null(kind.device_name)}};
}

Json rates_json(const WorkTotals& totals, const std::optional<DailyRates>& rates) {
    return {{"succeeded", totals.succeeded},
            {"failed", totals.failed},
            {"tasks_per_day", rates ? Json(rates->tasks) : Json(nullptr)},
            {"credit_per_day", rates ? Json(rates->credit) : Json(nullptr)},
            {"kwh_per_day", rates ? or_null(rates->kilowatt_hours) : Json(nullptr)}};
}

Json comparison_json(const Comparison& comparison, const Comparison& all) {
    constexpr std::array codes{"too_few_tasks", "same", "better", "worse"};
    const Verdict verdict = verdict_on(comparison);
    const auto percent = [](std::optional<double> part) {
        return part ? Json(100 * *part) : Json(nullptr);
    };
    Json json = work_kind_json(comparison.kind);
    json.update({{"before", rates_json(comparison.before, rates_while_running(comparison.before))},
                 {"after", rates_json(comparison.after, rates_while_running(comparison.after))},
                 {"verdict", codes.at(static_cast<std::size_t>(verdict.kind))},
                 {"summary", verdict_phrase(verdict)},
                 {"change_percent", percent(verdict.change)},
                 {"margin_percent", percent(verdict.margin)}});
    json["before"]["part_percent"] = percent(part_of(comparison.before, all.before));
    json["after"]["part_percent"] = percent(part_of(comparison.after, all.after));
    return json;
}

Json settings_change_json(const SettingsChange& change) {
    return {{"time", seconds_json(change.time.time_since_epoch())},
            {"was", change.removed},
            {"now", change.added},
            {"apps", list_of(change.comparisons, [&](const Comparison& each) {
                 return comparison_json(each, whole_device(change, each.kind));
             })}};
}

}  // namespace

Json finished_json(const FinishedTask& task, bool with_errors) {
    const Diagnosis diagnosis = task.diagnosis.value_or(Diagnosis{});
    Json json{{"name", task.name}};
    json.update(work_kind_json(task.kind));
    json.update(
        {{"outcome", name_of(task.outcome)},
         {"exit_status", task.exit_status},
         {"began", task.began ? seconds_json(task.began->time_since_epoch()) : Json(nullptr)},
         {"finished", seconds_json(task.finished.time_since_epoch())},
         {"wall_seconds", seconds_json(task.wall)},
         {"weighted_seconds", seconds_json(task.weighted)},
         {"cpu_seconds", seconds_json(task.cpu_time)},
         {"gpu_seconds", seconds_json(task.gpu_time)},
         {"share_percent", task.share ? to_thousandths(task.share->percent()) : Json(nullptr)},
         {"tasks_beside", to_thousandths(task.tasks_beside)},
         {"peak_memory_bytes", bytes_json(task.peak_memory)},
         {"peak_video_memory_bytes", bytes_json(task.peak_video_memory)},
         {"joules", to_thousandths(task.joules)},
         {"estimated_credit", task.credit},
         {"message", or_null(task.message)},
         {"cause_code", or_null(diagnosis.code)},
         {"cause", or_null(diagnosis.cause)},
         {"cure", or_null(diagnosis.cure)}});
    if (with_errors) json["stderr"] = or_null(task.errors);
    return json;
}

std::string finished_as_json(const FinishedTask& task, bool with_errors) {
    return text_of(finished_json(task, with_errors));
}

std::string stats_as_json(const WorkStats& stats) {
    const auto app_json = [&](const KindTotals& entry) {
        Json json = work_kind_json(entry.kind);
        json.erase("version_num");
        json.update(rates_json(entry.totals, rates_over(entry.totals, stats.end - stats.start)));
        return json;
    };
    return text_of({{"start", seconds_json(stats.start.time_since_epoch())},
                    {"end", seconds_json(stats.end.time_since_epoch())},
                    {"apps", list_of(stats.work, app_json)},
                    {"changes", list_of(stats.changes, settings_change_json)}});
}

}  // namespace divvy
