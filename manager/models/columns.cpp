#include "models/columns.h"

#include <QLocale>
#include <algorithm>

#include "connection/text.h"
#include "models/quantities.h"
#include "models/statuses.h"

namespace divvy::manager {
namespace {

template <class Row>
Column<Row> text_column(const QString& title, int width, QString Row::*member) {
    return {title, width, [member](const Row& row) { return row.*member; }};
}

template <class Row, class T>
Column<Row> figure_column(const QString& title, int width, T Row::*member, QString (*text)(T)) {
    return {title, width, [member, text](const Row& row) { return text(row.*member); },
            [member](const Row& row) {
                if constexpr (std::is_same_v<T, Time>) {
                    return (row.*member).time_since_epoch().count();
                } else {
                    return Seconds{row.*member}.count();
                }
            }};
}

template <class Row>
Column<Row> progress_column(double (*fraction)(const Row&)) {
    return {.title = Tr::tr("Progress"),
            .width = 11,
            .text =
                [fraction](const Row& row) {
                    return Tr::tr("%1%").arg(QLocale{}.toString(100 * fraction(row), 'f', 1));
                },
            .number = fraction,
            .has_bar = true};
}

QString speed_text(double speed) {
    return speed > 0 ? Tr::tr("%1/s").arg(size_text(speed)) : QString{};
}

Tone tone_of(const TaskRow& task) {
    const Stage stage = stage_of(task);
    return stage == Stage::failed ? Tone::alarming
           : stage == Stage::held ? Tone::faint
                                  : Tone::normal;
}

}  // namespace

// Both clients write "0.2 CPUs + 0.33 AMD/ATI GPUs (device 0)", and Divvy adds the units.
QString device_text(const TaskRow& task) {
    if (task.resources.isEmpty()) return Tr::tr("1 CPU");
    const qsizetype plus = task.resources.indexOf(u" + ");
    if (plus < 0) return task.resources;
    const QString gpus = task.resources.mid(plus + 3).replace("AMD/ATI", "AMD");
    const QString place = gpus.section("(device ", 1).remove(')').remove("device ");
    return place.isEmpty() ? gpus : gpus.section(' ', 1).section(" GPU", 0, 0) + ' ' + place;
}

QString elapsed_text(const TaskRow& task) {
    if (task.elapsed == task.weighted) return clock_text(task.elapsed);
    return Tr::tr("%1 (%2)").arg(clock_text(task.elapsed), clock_text(task.weighted));
}

QString app_text(const TaskRow& task) {
    return task.plan_class.isEmpty() ? task.origin.app
                                     : task.origin.app + " (" + task.plan_class + ')';
}

TableOf<TaskRow>* task_table(const ClientStatus& client, QObject* parent) {
    return new TableOf<TaskRow>{
        {{Tr::tr("Project"), 16, [](const TaskRow& task) { return task.origin.project; }},
         progress_column<TaskRow>([](const TaskRow& task) { return task.fraction_done; }),
         {.title = Tr::tr("Status"),
          .width = 14,
          .text = [&client](const TaskRow& task) { return status_of(task, client).status; },
          .rank = [](const TaskRow& task) { return static_cast<int>(stage_of(task)); }},
         {Tr::tr("Why"), -22,
          [&client](const TaskRow& task) { return status_of(task, client).reason; }},
         {Tr::tr("Device"), 20, device_text},
         {Tr::tr("Elapsed (weighted)"), 17, elapsed_text,
          [](const TaskRow& task) { return task.elapsed.count(); }},
         figure_column(Tr::tr("Left"), 9, &TaskRow::remaining, clock_text),
         figure_column(Tr::tr("Deadline"), 17, &TaskRow::deadline, date_text),
         {Tr::tr("Application"), -12, app_text},
         text_column(Tr::tr("Name"), -10, &TaskRow::name)},
        tone_of,
        parent};
}

TableOf<TransferRow>* transfer_table(const ClientStatus& client, QObject* parent) {
    return new TableOf<TransferRow>{
        {text_column(Tr::tr("Project"), 16, &TransferRow::project),
         text_column(Tr::tr("File"), -24, &TransferRow::name),
         progress_column<TransferRow>([](const TransferRow& row) {
             return row.size > 0 ? std::clamp(row.done / row.size, 0.0, 1.0) : 0;
         }),
         figure_column(Tr::tr("Size"), 11, &TransferRow::size, size_text),
         figure_column(Tr::tr("Elapsed"), 9, &TransferRow::elapsed, clock_text),
         figure_column(Tr::tr("Speed"), 12, &TransferRow::speed, speed_text),
         {Tr::tr("Status"), -28,
          [&client](const TransferRow& row) { return status_of(row, client, current_time()); }}},
        {},
        parent};
}

TableOf<ProjectRow>* project_table(QObject* parent) {
    return new TableOf<ProjectRow>{
        {text_column(Tr::tr("Project"), 20, &ProjectRow::name),
         text_column(Tr::tr("Account"), 14, &ProjectRow::user),
         text_column(Tr::tr("Team"), 14, &ProjectRow::team),
         figure_column(Tr::tr("Credit"), 14, &ProjectRow::user_credit, count_text),
         figure_column(Tr::tr("Credit a day"), 14, &ProjectRow::user_recent_credit, count_text),
         figure_column(Tr::tr("Resource share"), 16, &ProjectRow::resource_share, count_text),
         {Tr::tr("Status"), -24,
          [](const ProjectRow& row) { return status_of(row, current_time()); }}},
        [](const ProjectRow& row) { return row.is_suspended ? Tone::faint : Tone::normal; },
        parent};
}

TableOf<MessageRow>* message_table(QObject* parent) {
    return new TableOf<MessageRow>{
        {{Tr::tr("Time"), 20,
          [](const MessageRow& row) { return date_of(row.time).toString("yyyy-MM-dd HH:mm:ss"); },
          [](const MessageRow& row) { return row.number; }},
         text_column(Tr::tr("Project"), 16, &MessageRow::project),
         {Tr::tr("Message"), -40,
          [](const MessageRow& row) {
              return row.urgency == Urgency::info ? row.text : "⚠ " + row.text;
          }}},
        [](const MessageRow& row) {
            return row.urgency == Urgency::info ? Tone::normal : Tone::alarming;
        },
        parent};
}

}  // namespace divvy::manager
