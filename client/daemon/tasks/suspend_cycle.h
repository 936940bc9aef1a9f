// Holds a task to its share by stopping and continuing it, where no gate does. Work that it has
// queued runs on while it is stopped, so this is coarse.
#pragma once

#include <functional>
#include <optional>

#include "host/app/app_process.h"
#include "model/plan/plan.h"
#include "model/state/app.h"
#include "net/event_loop.h"

namespace divvy {

class SuspendCycle {
public:
    static constexpr Seconds period{1};

    // To pause a container or a virtual machine can take a second or two.
    static constexpr Seconds guests_period{20};

    // Only its wrapper can pause a virtual machine, which `ask_wrapper` asks for.
    SuspendCycle(EventLoop& loop, const AppProcess& process, Guest guest,
                 std::function<void(bool pause)> ask_wrapper)
        : process_{process}, guest_{guest}, ask_wrapper_{std::move(ask_wrapper)}, timer_{loop} {}

    // Without a cycle the task runs freely.
    void set(const std::optional<Cycle>& cycle);

    // Whether the app has been seen stopped by it.
    bool is_proved() const { return cycle_ && is_proved_; }

private:
    void step();

    const AppProcess& process_;
    Guest guest_;
    std::function<void(bool)> ask_wrapper_;
    Timer timer_;
    std::optional<Cycle> cycle_;
    bool is_frozen_ = false;
    bool is_proved_ = false;
};

}  // namespace divvy
