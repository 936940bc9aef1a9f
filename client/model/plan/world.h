// The snapshot that every planning function decides from.
#pragma once

#include <span>

#include "model/config/config.h"
#include "model/config/gpu.h"
#include "model/plan/desktop.h"
#include "model/plan/plan.h"
#include "model/plan/senses.h"
#include "model/state/state.h"

namespace divvy {

struct World {
    const State& state;
    const Config& config;
    const Preferences& preferences;
    std::span<const Gpu> gpus;
    std::span<const Run> runs;
    Time now;
    Desktop desktop;
    Senses senses;

    LocalTime local_time() const { return {now, state.host.utc_offset}; }
    // Those in force now.
    GpuSettings settings_of(const Gpu& gpu) const {
        return config.policy.settings_at(gpu, local_time());
    }
};

}  // namespace divvy
