// Whether a project's app_config.xml fits the apps that it has sent.
#pragma once

#include <string>

#include "model/base/problem.h"
#include "model/state/project.h"

namespace divvy {

// Warnings about rules that apply to nothing. There are none before the project has sent an app.
Problems check_app_config(const Project& project, const std::string& file);

}  // namespace divvy
