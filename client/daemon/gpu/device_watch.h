// Asks the drivers again when a GPU may have come or gone.
#pragma once

#include "daemon/core/settings.h"

namespace divvy {

class DeviceWatch {
public:
    DeviceWatch(EventLoop& loop, Log& log, const State& state, const Inputs& inputs,
                Settings& settings)
        : loop_{loop},
          log_{log},
          state_{state},
          inputs_{inputs},
          settings_{settings},
          timer_{loop} {}

    // To be called before each plan.
    void keep_up();

    // `then` is called once the GPUs are those of a look that began after this call.
    void look(Handler then);

private:
    bool is_one_missing() const;
    void start_look();
    void take(std::vector<Device> devices);

    EventLoop& loop_;
    Log& log_;
    const State& state_;
    const Inputs& inputs_;
    Settings& settings_;
    Timer timer_;
    std::vector<Handler> waiting_;
    std::set<std::string> lost_;
    Seconds started_at_ = steady_clock();
    int looks_ = 0;
    bool is_looking_ = false;
};

}  // namespace divvy
