// Reading cc_config.xml.
#pragma once

#include <string_view>

#include "model/base/problem.h"
#include "model/config/config.h"

namespace divvy {

inline constexpr const char* cc_config_file = "cc_config.xml";

// A setting that is wrong keeps its default. An empty file sets nothing.
Parsed<Config> read_cc_config(std::string_view bytes, const std::string& file = cc_config_file);

}  // namespace divvy
