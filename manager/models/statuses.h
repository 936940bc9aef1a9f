// The status of a task, project, transfer or the whole client in words, with its reason.
#pragma once

#include "connection/records.h"
#include "model/state/finished_task.h"

namespace divvy::manager {

// In the order in which tasks are listed.
enum class Stage { running, waiting, held, downloading, finished, failed };

Stage stage_of(const TaskRow& task);

struct TaskStatus {
    QString status;
    QString reason;  // why it waits or failed, if that is known
};

TaskStatus status_of(const TaskRow& task, const ClientStatus& client);
QString status_of(const ProjectRow& project, Time now);
QString status_of(const TransferRow& transfer, const ClientStatus& client, Time now);
QString status_of(const ActivityStatus& activity);
// For the tray: whether all tasks are paused, or those on GPUs, and why.
QString status_of(const ClientStatus& client);
QString outcome_text(TaskOutcome outcome);

// For BOINC's number of a reason to suspend.
QString suspension_text(int reason);

// "NVIDIA", "AMD" or "Intel", for a type or a label that begins with one.
QString vendor_text(const QString& type);

}  // namespace divvy::manager
