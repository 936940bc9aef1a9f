// The window's pages, other than the GPUs'.
#pragma once

#include "views/widgets/page.h"

class QMenu;

namespace divvy::manager {

QWidget* tasks_page(const Desk& desk);
QWidget* projects_page(const Desk& desk, QAction* add_project, QMenu* account_manager);
QWidget* transfers_page(const Desk& desk);
QWidget* notices_page(const Desk& desk);
QWidget* log_page(const Desk& desk);
QWidget* statistics_page(const Desk& desk);

}  // namespace divvy::manager
