// Samples what the desktop does, which raises no events, while any plan depends on it.
#pragma once

#include <functional>
#include <vector>

#include "daemon/gpu/enforcer.h"
#include "daemon/monitor/load_watch.h"
#include "host/computer/desktop_session.h"
#include "host/computer/host_facts.h"
#include "host/computer/user_input.h"

namespace divvy {

class DesktopWatch {
public:
    DesktopWatch(EventLoop& loop, Log& log, const State& state, WatchedInputs& inputs,
                 Enforcer& enforcer, std::function<std::vector<TaskTree>()> trees)
        : log_{log},
          state_{state},
          inputs_{inputs},
          enforcer_{enforcer},
          trees_{std::move(trees)},
          timer_{loop} {}

    // To be called before each plan. Looks at once if it had stopped looking.
    void keep_up();

private:
    bool is_needed() const;
    void look();
    void look_at(Desktop& desktop);
    void look_at_input(Desktop& desktop);
    void look_at_programs(Desktop& desktop);
    void say_what_is_unseen();

    Log& log_;
    const State& state_;
    WatchedInputs& inputs_;
    Enforcer& enforcer_;
    std::function<std::vector<TaskTree>()> trees_;
    UserInput input_;
    std::optional<DesktopSession> session_;
    LoadWatch load_;
    bool has_battery_ = read_power() != Power::mains_only;
    Timer timer_;
    int looks_ = 0;
    bool has_said_ = false;
};

}  // namespace divvy
