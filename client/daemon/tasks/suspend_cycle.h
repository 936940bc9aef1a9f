// Holds a task to its share by stopping and continuing it, where no gate does. Work that it has
// queued runs on while it is stopped, so this is coarse.
#pragma once

#include <functional>
#include <optional>

#include "host/app/app_process.h"
#include "model/plan/plan.h"
#include "net/event_loop.h"

namespace divvy {

class SuspendCycle {
public:
    static constexpr Seconds period{1};

    // Only its wrapper can pause a container, which takes a second or two and cannot be seen.
    static constexpr Seconds period_by_request{20};

    // With `request` the app is asked to pause and to go on, in place of being stopped.
    SuspendCycle(EventLoop& loop, const AppProcess& process,
                 std::function<void(bool pause)> request)
        : process_{process}, request_{std::move(request)}, timer_{loop} {}

    // Without a cycle the task runs freely.
    void set(const std::optional<Cycle>& cycle);

    // Whether the app has been seen stopped by it.
    bool is_proved() const { return cycle_ && is_proved_; }

private:
    void step();

    const AppProcess& process_;
    std::function<void(bool)> request_;
    Timer timer_;
    std::optional<Cycle> cycle_;
    bool is_frozen_ = false;
    bool is_proved_ = false;
};

}  // namespace divvy
