// The settings that bear on how much work gets done, as lines that can be compared.
#pragma once

#include <string>
#include <vector>

#include "model/config/config.h"
#include "model/state/state.h"

namespace divvy {

// As in "max_percent = 75". Limits that lapse are not among them.
std::vector<std::string> working_settings(const Config& config, const Preferences& preferences,
                                          const State& state);

}  // namespace divvy
