// What the parts of one running client work on together.
#pragma once

#include <vector>

#include "daemon/core/clock.h"
#include "daemon/core/log.h"
#include "host/system/data_dir.h"
#include "model/config/config.h"
#include "model/config/gpu.h"
#include "model/plan/desktop.h"
#include "model/plan/world.h"
#include "model/state/state.h"
#include "net/event_loop.h"

namespace divvy {

struct Context {
    EventLoop& loop;
    Log& log;
    DataDir dir;

    // Whoever changes something that planning depends on calls this. Planning follows once the
    // current event has been handled.
    Handler changed;
    // For changes that come by the thousand. The costlier a plan is, the longer it waits for more.
    Handler changed_soon;

    State state;
    Config config;
    Preferences preferences;
    std::vector<Gpu> gpus;
    Desktop desktop;

    World world(std::span<const Run> runs = {}) const {
        return {state, config, preferences, gpus, runs, wall_clock(), desktop};
    }
};

}  // namespace divvy
