// The snapshot that every planning function decides from.
#pragma once

#include <span>

#include "model/config.h"
#include "model/desktop.h"
#include "model/gpu.h"
#include "model/plan.h"
#include "model/state.h"

namespace divvy {

struct World {
    const State& state;
    const Config& config;
    const Preferences& preferences;
    std::span<const Gpu> gpus;
    std::span<const Run> runs;
    Time now;
    Desktop desktop;
};

}  // namespace divvy
