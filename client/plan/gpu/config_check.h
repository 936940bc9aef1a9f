// Whether cc_config.xml fits the computer that it is on.
#pragma once

#include <span>

#include "model/base/problem.h"
#include "model/config/config.h"
#include "model/config/gpu.h"
#include "model/state/state.h"

namespace divvy {

// Warnings about rules that are well formed but do not fit this host: absent devices, projects
// that are not attached, percentages above 100 in all, mechanisms that a GPU lacks.
Problems check_config(const Config& config, std::span<const Gpu> gpus, const State& state,
                      const std::string& file);

}  // namespace divvy
