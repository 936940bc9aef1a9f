// Puts each GPU's plan in force through the gates, and reads back what they found.
#pragma once

#include <map>
#include <optional>

#include "daemon/gpu/renderers.h"
#include "gpu/gpu_control.h"
#include "gpu/mps_daemon.h"

namespace divvy {

class Enforcer {
public:
    Enforcer(EventLoop& loop, Log& log, const State& state, WatchedInputs& inputs)
        : log_{log}, state_{state}, renderers_{loop, log, inputs} {}

    Renderers& renderers() { return renderers_; }

    // The environment for a task that is about to start. Empty if it is to have no gate.
    Result<Environment> admit(const Placement& placement, const Gpu& gpu);
    // These three do nothing for a CPU task.
    void adjust(const Placement& placement);
    void release(const Placement& placement);
    // An app may take seconds to obey a suspend message, and the gate stops its launches at once.
    void hold_if_suspended(const Run& run);
    void follow(const Plan& plan);
    void sample();

    GateStatus status_of(const Placement& placement) const;
    std::optional<Share> measured(const std::string& gpu_id, const std::string& slice_owner) const;
    std::optional<Slowdown> take_slowdown(const std::string& gpu_id);

    // For a task that may be killed with work in flight.
    void prepare_to_kill(const Placement& placement) const;

private:
    void warn_of_posing(const Gpu& gpu);
    void lead_to_mps(Environment& environment);

    Log& log_;
    const State& state_;
    Renderers renderers_;
    std::map<std::string, GpuControl> controls_;
    std::optional<MpsDaemon> mps_;
    bool has_warned_of_posing_ = false;
};

}  // namespace divvy
