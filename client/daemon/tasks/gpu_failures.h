// Gathers the GPU tasks that end badly at about the same time, and asks the drivers whether their
// GPU is still there. state/gpu_check.h judges them.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "daemon/gpu/device_watch.h"
#include "daemon/gpu/watchdog.h"

namespace divvy {

class GpuFailures {
public:
    // `runs` gives the tasks that have a process.
    GpuFailures(EventLoop& loop, Store& store, const Inputs& inputs, const Enforcer& enforcer,
                Watchdog& watchdog, DeviceWatch& devices, std::function<std::vector<Run>()> runs)
        : loop_{loop},
          store_{store},
          inputs_{inputs},
          enforcer_{enforcer},
          watchdog_{watchdog},
          devices_{devices},
          runs_{std::move(runs)} {}

    void check(const EndedTry& ended);

private:
    struct Incident {
        explicit Incident(EventLoop& loop) : timer{loop} {}

        std::vector<EndedTry> tries;
        Timer timer;
        Seconds began_at = steady_clock();
    };

    void close_incident(const std::string& gpu_id);
    void judge(const std::vector<EndedTry>& tries);

    EventLoop& loop_;
    Store& store_;
    const Inputs& inputs_;
    const Enforcer& enforcer_;
    Watchdog& watchdog_;
    DeviceWatch& devices_;
    std::function<std::vector<Run>()> runs_;
    std::map<std::string, Incident> incidents_;  // by GPU
};

}  // namespace divvy
