// Whether cc_config.xml fits the computer that it is on.
#pragma once

#include <span>

#include "model/config.h"
#include "model/gpu.h"
#include "model/problem.h"
#include "model/state.h"

namespace divvy {

// Warnings about rules that are well formed but do not fit this host: absent devices, projects
// that are not attached, percentages above 100 in all, mechanisms that a GPU lacks.
Problems check_config(const Config& config, std::span<const Gpu> gpus, const State& state,
                      const std::string& file);

}  // namespace divvy
