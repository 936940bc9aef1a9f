// The client: the event loop's handlers change the state, and each change leads to a new plan.
#pragma once

#include <memory>
#include <vector>

#include "daemon/core/settings.h"
#include "daemon/core/store.h"
#include "daemon/gpu/device_watch.h"
#include "daemon/monitor/desktop_watch.h"
#include "daemon/monitor/host_info_monitor.h"
#include "daemon/projects/account_manager.h"
#include "daemon/tasks/task_runner.h"
#include "net/http.h"
#include "plan/work_fetch/plan_fetch.h"
#include "state/rules/accounting.h"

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

    // As they would be planned if no task were running.
    std::vector<GpuReport> gpu_reports_under(const Config& config) const;

    // Rises with each new plan, which `on_plan` is told of.
    std::uint64_t revision() const { return revision_; }
    Handler on_plan;

    Context& context() { return context_; }
    Store& store() { return store_; }
    Settings& settings() { return settings_; }
    TaskRunner& runner() { return runner_; }
    Watchdog& watchdog() { return watchdog_; }
    HostInfoMonitor& host_monitor() { return host_monitor_; }
    Http& http() { return http_; }
    Transfers& transfers() { return transfers_; }
    const SchedulerLink& schedulers() const { return schedulers_; }
    ProjectOps& project_ops() { return project_ops_; }
    AccountManagerLink& account_manager() { return account_manager_; }

private:
    Result<> load();
    void note_change();
    void note_small_change();
    void note_clock_jump();
    void replan();
    void wind_up();
    Time use_network(const FetchPlan& fetch);
    void note_traffic(const Traffic& traffic);
    void note_suspend_reasons(const World& world);
    void note_uptime();
    void advance_all_tasks();
    bool has_nothing_to_do() const;

    Context context_;
    Timer replan_timer_;
    Timer small_change_timer_;
    Store store_;
    Settings settings_;
    DeviceWatch devices_;
    Enforcer enforcer_;
    Watchdog watchdog_;
    HostInfoMonitor host_monitor_;
    DesktopWatch desktop_;
    TaskRunner runner_;
    Http http_;
    Transfers transfers_;
    NoticeFeeds feeds_;
    SchedulerLink schedulers_;
    ProjectOps project_ops_;
    AccountManagerLink account_manager_;
    Plan plan_;
    SuspendReasons suspend_reasons_;
    bool has_network_ = true;
    Activity activity_ = Activity::computing;
    Seconds uptime_noted_at_ = steady_clock();
    Time booted_ = boot_moment();
    Seconds plan_cost_{};
    std::uint64_t revision_ = 0;
    std::optional<Seconds> reports_end_;  // by when the last ones must be through
    bool has_changed_ = false;
    bool is_shutting_down_ = false;
};

}  // namespace divvy
