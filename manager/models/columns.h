// The tables of tasks, projects, transfers and messages.
#pragma once

#include "models/table.h"

namespace divvy::manager {

// `client` must outlive the tables that are given it.
TableOf<TaskRow>* task_table(const ClientStatus& client, QObject* parent);
TableOf<TransferRow>* transfer_table(const ClientStatus& client, QObject* parent);
TableOf<ProjectRow>* project_table(QObject* parent);
TableOf<MessageRow>* message_table(QObject* parent);

inline constexpr int task_status_column = 2;

// "AMD 0, units 2-3" for a task that is on a GPU, and otherwise what it needs.
QString device_text(const TaskRow& task);

QString app_text(const TaskRow& task);
QString elapsed_text(const TaskRow& task);

}  // namespace divvy::manager
