// What plans depend on besides the state, and the way in which a change to it is noticed.
#pragma once

#include <utility>
#include <vector>

#include "daemon/core/clock.h"
#include "model/plan/world.h"
#include "net/event_loop.h"

namespace divvy {

struct Inputs {
    Config config;
    Preferences preferences;
    std::vector<Gpu> gpus;
    Desktop desktop;
    Senses senses;

    World world(const State& state, std::span<const Run> runs = {}) const {
        return {state, config, preferences, gpus, runs, wall_clock(), desktop, senses};
    }
    // Those in force now.
    GpuSettings settings_of(const Gpu& gpu, const State& state) const {
        return config.policy.settings_at(gpu, {wall_clock(), state.host.utc_offset});
    }
};

// The only way to change the inputs, so that no change can go without a new plan.
class WatchedInputs {
public:
    explicit WatchedInputs(Handler on_change) : on_change_{std::move(on_change)} {}

    const Inputs& operator*() const { return inputs_; }
    const Inputs* operator->() const { return &inputs_; }

    Inputs& edit() {
        on_change_();
        return inputs_;
    }

private:
    Handler on_change_;
    Inputs inputs_;
};

}  // namespace divvy
