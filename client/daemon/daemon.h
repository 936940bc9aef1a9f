// The client: the event loop's handlers change the state, and each change leads to a new plan.
#pragma once

#include <memory>
#include <vector>

#include "daemon/desktop_watch.h"
#include "daemon/scheduler_link.h"
#include "daemon/settings.h"
#include "daemon/store.h"
#include "daemon/task_runner.h"
#include "daemon/transfers.h"
#include "net/http.h"
#include "plan/accounting.h"

namespace divvy {

class Daemon {
public:
    // The caller holds the data directory's lock. `adjust` is as for Settings.
    Daemon(EventLoop& loop, Log& log, const DataDir& dir, std::vector<Device> devices,
           std::function<void(Config&)> adjust);

    // Reads the data directory. Work begins when the loop runs.
    Result<> start(int rpc_port);

    // Stops the tasks, saves the state and stops the loop. A second call kills the tasks.
    void shut_down();

    bool is_shutting_down() const { return is_shutting_down_; }

    // Each of these two first catches up with any change.
    const Plan& plan();
    std::vector<GpuReport> gpu_reports();

    Context& context() { return context_; }
    Store& store() { return store_; }
    Settings& settings() { return settings_; }
    TaskRunner& runner() { return runner_; }
    Watchdog& watchdog() { return watchdog_; }

private:
    void note_change();
    void replan();
    void note_uptime();
    void advance_all_tasks();
    bool has_nothing_to_do() const;

    Context context_;
    Timer replan_timer_;
    Store store_;
    Settings settings_;
    Enforcer enforcer_;
    Watchdog watchdog_;
    DesktopWatch desktop_;
    TaskRunner runner_;
    Http http_;
    Transfers transfers_;
    SchedulerLink schedulers_;
    Plan plan_;
    Activity activity_ = Activity::computing;
    Seconds uptime_noted_at_ = steady_clock();
    bool has_changed_ = false;
    bool is_shutting_down_ = false;
};

}  // namespace divvy
