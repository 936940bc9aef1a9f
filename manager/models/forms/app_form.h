// The editor of a project's app_config.xml.
#pragma once

#include "models/forms/pickers.h"

namespace divvy::manager {

std::vector<Tab> app_tabs(const Inventory& inventory, const QString& project_url);

}  // namespace divvy::manager
