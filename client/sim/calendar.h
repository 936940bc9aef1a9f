// Which of a simulation's events are under way.
#pragma once

#include <vector>

#include "model/plan/desktop.h"
#include "sim/sim_host.h"

namespace divvy {

// What the events make of one moment, besides what they do to the state.
struct Circumstances {
    bool is_off = false;
    Desktop desktop{.sees_all_input = true};
    Share other_use;  // of each GPU
    Bytes others_gpu_memory;
    std::vector<bool> has_work;  // by project
    Time until = never;
};

class Calendar {
public:
    explicit Calendar(SimHost& sim);

    // Sets the user's modes and suspensions as they are at `now`.
    Circumstances turn_to(Time now);

private:
    void apply_event(const Event& event, Circumstances& circumstances);

    SimHost& sim_;
    Mode run_mode_;
    Mode gpu_mode_;
    Mode network_mode_;
    std::vector<bool> is_suspended_;  // by project
};

}  // namespace divvy
