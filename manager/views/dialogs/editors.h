// Opening the editor of each of a client's settings files.
#pragma once

#include "views/widgets/page.h"

namespace divvy::manager {

void edit_config(const Desk& desk, QWidget* parent);
void edit_app_settings(const Desk& desk, QWidget* parent, const ProjectRow& project);
void edit_preferences(const Desk& desk, QWidget* parent);
void edit_proxy(const Desk& desk, QWidget* parent);

}  // namespace divvy::manager
