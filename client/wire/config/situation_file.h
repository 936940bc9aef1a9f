// Reading the file that tells a simulation of devices, apps and events.
#pragma once

#include <string>
#include <string_view>

#include "model/base/problem.h"
#include "model/plan/situation.h"

namespace divvy {

inline constexpr const char* situation_file = "divvy_simulation.xml";

Parsed<Situation> read_situation(std::string_view bytes, const std::string& file);

}  // namespace divvy
