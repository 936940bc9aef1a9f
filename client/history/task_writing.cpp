// Adding to the tables of tasks, and keeping them within their bounds.
#include "history/columns.h"
#include "history/diagnosis.h"
#include "history/task_tables.h"
#include "model/base/text.h"

namespace divvy {
namespace {

constexpr int most_settings = 1000;
constexpr Seconds memory_of_hours = std::chrono::days{400};

class TaskWriter {
public:
    explicit TaskWriter(Database& database) : database_{database} {}

    void add(const FinishedTask& task) {
        if (task.outcome != TaskOutcome::succeeded && task.kind.device.empty() && amend(task))
            return;
        const std::int64_t kind = kind_number(task.kind);
        const FoundCause cause = cause_of(task);
        with_task_fields(task, [&](const auto&... fields) {
            add_task_.run(kind, static_cast<int>(task.outcome), cause.code, cause.subject,
                          fields...);
        });
        if (task.errors && !task.errors->empty()) {
            add_errors_.run(database_.last_row(), task.outcome == TaskOutcome::succeeded ? 1 : 0,
                            printable_lines(*task.errors));
        }
        count(task, kind, WorkTotals::of(task), WorkTotals::of(task));
    }

private:
    std::int64_t kind_number(const WorkKind& kind) {
        std::int64_t number = 0;
        with_kind_fields(kind, [&](const auto&... fields) {
            if (find_kind_.with(fields...).next()) return find_kind_.read(number);
            add_kind_.run(fields...);
            number = database_.last_row();
        });
        return number;
    }

    // Says whether there was a success to take back.
    bool amend(const FinishedTask& failure) {
        if (!find_success_.with(failure.name, failure.kind.project_url).next()) return false;
        FinishedTask task;
        std::int64_t kind = 0;
        find_success_.read(task.number, kind);
        with_task_fields(task, [&](auto&... fields) { find_success_.read(fields...); });
        WorkTotals change;
        change.add(WorkTotals::of(task), -1);
        task.outcome = failure.outcome;
        task.credit = 0;
        change.add(WorkTotals::of(task));
        // Counters for all time must never fall.
        count(task, kind, change, {.failed = change.failed});
        database_
            .prepare(
                "UPDATE tasks SET outcome = ?, exit_status = ?, message = ?, cause = ?, "
                "credit = 0 WHERE id = ?")
            .run(static_cast<int>(failure.outcome), failure.exit_status, failure.message,
                 cause_of(failure).code, task.number);
        return true;
    }

    void count(const FinishedTask& task, std::int64_t kind, const WorkTotals& more,
               const WorkTotals& for_all_time) {
        if (task.wall == Seconds{0} && task.outcome == TaskOutcome::aborted) return;
        const auto add_to = [&](const std::string& span, std::int64_t key, const WorkTotals& sums) {
            with_total_fields(
                sums, [&](const auto&... fields) { add_totals_.run(span, key, kind, fields...); });
        };
        add_to("all", 0, for_all_time);
        add_to("hour", hour_of(task.finished), more);
        if (!task.began || !find_settings_.with(task.finished).next()) return;
        std::int64_t settings = 0;
        Time start;
        find_settings_.read(settings, start);
        if (start <= *task.began) add_to("settings", settings, more);
    }

    Database& database_;
    Statement find_kind_ = database_.prepare(
        fmt::format("SELECT id FROM kinds WHERE ({}) = (?, ?, ?, ?, ?, ?, ?, ?)", kind_columns));
    Statement add_kind_ = database_.prepare(
        fmt::format("INSERT INTO kinds ({}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", kind_columns));
    Statement add_task_ = database_.prepare(
        fmt::format("INSERT INTO tasks (kind, outcome, cause, cause_subject, {}) "
                    "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    task_columns));
    Statement add_errors_ = database_.prepare("REPLACE INTO errors VALUES (?, ?, ?)");
    Statement find_success_ = database_.prepare(
        fmt::format("SELECT tasks.id, kind, {} FROM tasks INDEXED BY tasks_by_name "
                    "CROSS JOIN kinds ON kinds.id = kind "
                    "WHERE name = ? AND project_url = ? AND outcome = 0 ORDER BY tasks.id DESC",
                    task_columns));
    Statement find_settings_ =
        database_.prepare("SELECT id, start FROM settings WHERE start <= ? ORDER BY id DESC");
    Statement add_totals_ = database_.prepare(R"(
        INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            succeeded = succeeded + ?4, failed = failed + ?5, counted = counted + ?6,
            credit = credit + ?7, device_seconds = device_seconds + ?8,
            credit_squares = credit_squares + ?9, second_squares = second_squares + ?10,
            products = products + ?11, wall_seconds = wall_seconds + ?12, joules = joules + ?13,
            metered_seconds = metered_seconds + ?14)");
};

void prune_tasks(Database& database, const HistoryBounds& bounds, Time now) {
    const std::int64_t last =
        database.value_of<std::int64_t>("SELECT max(id) FROM tasks").value_or(0) - bounds.tasks;
    database.prepare("DELETE FROM tasks WHERE id <= ?").run(last);
    database.prepare("DELETE FROM errors WHERE task <= ?").run(last);
    Statement prune_errors = database.prepare(R"(
        DELETE FROM errors WHERE succeeded = ?1 AND task <=
            (SELECT task FROM errors WHERE succeeded = ?1 ORDER BY task DESC LIMIT 1 OFFSET ?2))");
    prune_errors.run(1, bounds.successes_with_errors);
    prune_errors.run(0, bounds.failures_with_errors);
    database.prepare("DELETE FROM totals WHERE span = 'hour' AND key < ?")
        .run(hour_of(now - memory_of_hours));
    if (last <= 0) return;
    const char* const unused =
        "SELECT id FROM kinds WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE kind = kinds.id)";
    if (!database.value_of<std::int64_t>(unused)) return;
    database.execute(fmt::format(
        "DELETE FROM totals WHERE kind IN ({0}); DELETE FROM kinds WHERE id IN ({0})", unused));
}

}  // namespace

void store_settings(Database& database, Time start, const std::vector<std::string>& settings) {
    const std::string lines = join(settings, "\n");
    if (database.value_of<std::string>("SELECT lines FROM settings ORDER BY id DESC") == lines)
        return;
    database.prepare("INSERT INTO settings (start, lines) VALUES (?, ?)").run(start, lines);
    const std::int64_t last = database.last_row() - most_settings;
    // The first says when the history began.
    database.prepare("DELETE FROM settings WHERE id BETWEEN 2 AND ?").run(last);
    database.prepare("DELETE FROM totals WHERE span = 'settings' AND key BETWEEN 2 AND ?")
        .run(last);
}

void store_tasks(Database& database, std::span<const FinishedTask> tasks,
                 const HistoryBounds& bounds) {
    if (tasks.empty()) return;
    TaskWriter writer{database};
    for (const FinishedTask& task : tasks) writer.add(task);
    prune_tasks(database, bounds, tasks.back().finished);
}

}  // namespace divvy
