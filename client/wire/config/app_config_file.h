// Reading a project's app_config.xml.
#pragma once

#include <string>
#include <string_view>

#include "model/base/problem.h"
#include "model/state/app_config.h"

namespace divvy {

inline constexpr const char* app_config_file = "app_config.xml";

// A setting that is wrong is left out. An empty file sets nothing.
Parsed<AppConfig> read_app_config(std::string_view bytes, const std::string& file);

}  // namespace divvy
