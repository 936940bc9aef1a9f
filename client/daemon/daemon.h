// The client: the event loop's handlers change the state, and each change leads to a new plan.
#pragma once

#include <memory>
#include <vector>

#include "daemon/core/history.h"
#include "daemon/core/settings.h"
#include "daemon/core/store.h"
#include "daemon/gpu/device_watch.h"
#include "daemon/monitor/cpu_heat_watch.h"
#include "daemon/monitor/desktop_watch.h"
#include "daemon/monitor/host_info_monitor.h"
#include "daemon/monitor/sensor_watch.h"
#include "daemon/monitor/shrink_log.h"
#include "daemon/projects/account_manager.h"
#include "daemon/projects/project_list.h"
#include "daemon/tasks/task_runner.h"
#include "net/http.h"
#include "plan/decisions.h"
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
    void shut_down(bool may_abort_tasks = true);

    bool is_shutting_down() const { return is_shutting_down_; }

    // Each of these two first catches up with any change.
    const Decisions& decisions();
    std::vector<GpuReport> gpu_reports(bool names_programs = false);

    World world() const { return inputs_->world(state(), runs_); }

    // As they would be planned if no task were running.
    std::vector<GpuReport> gpu_reports_under(const Config& config) const;

    // Rises with each new plan, which `on_plan` is told of.
    std::uint64_t revision() const { return revision_; }
    Handler on_plan;

    EventLoop& loop() { return loop_; }
    Log& log() { return log_; }
    const State& state() const { return store_.state(); }
    const DataDir& dir() const { return store_.dir(); }
    const Inputs& inputs() const { return *inputs_; }
    Store& store() { return store_; }
    History& history() { return history_; }
    Settings& settings() { return settings_; }
    TaskRunner& runner() { return runner_; }
    HostInfoMonitor& host_monitor() { return host_monitor_; }
    Http& http() { return http_; }
    Transfers& transfers() { return transfers_; }
    const SchedulerLink& schedulers() const { return schedulers_; }
    ProjectOps& project_ops() { return project_ops_; }
    AccountManagerLink& account_manager() { return account_manager_; }

private:
    Result<> load();
    void plan_again(When when);
    void note_clock_jump();
    void replan();
    void decide();
    void wind_up();
    Time use_network(const FetchPlan& fetch);
    void note_traffic(const Traffic& traffic);
    void note_suspend_reasons();
    void note_uptime();
    bool has_nothing_to_do() const;

    EventLoop& loop_;
    Log& log_;
    Handler on_change_ = [this] { plan_again(When::now); };
    Timer replan_timer_{loop_};
    Timer small_change_timer_{loop_};
    WatchedInputs inputs_{on_change_};
    Store store_;
    History history_{loop_, log_, store_, *inputs_};
    Settings settings_;
    DeviceWatch devices_{loop_, log_, state(), *inputs_, settings_};
    Enforcer enforcer_{loop_, log_, state(), inputs_};
    HostInfoMonitor host_monitor_{loop_, log_, *inputs_, store_};
    DesktopWatch desktop_{loop_,   log_,      state(),
                          inputs_, enforcer_, [this] { return runner_.trees(); }};
    TaskRunner runner_{loop_, log_, store_, *inputs_, enforcer_, devices_, on_change_};
    SensorWatch sensors_{loop_, log_, store_, inputs_,
                         [this](const Gpu& gpu) { return runner_.work_on(gpu); }};
    CpuHeatWatch cpu_heat_{loop_, log_, inputs_};
    ShrinkLog shrink_log_{loop_, log_};
    Http http_;
    Transfers transfers_{loop_, log_, store_, *inputs_, http_};
    NoticeFeeds feeds_{log_, store_, http_, on_change_};
    ProjectList project_list_{log_, store_.dir(), http_, on_change_};
    SchedulerLink schedulers_{log_, *inputs_, store_, settings_, runner_, feeds_, http_};
    ProjectOps project_ops_{log_, *inputs_, store_, runner_, transfers_, schedulers_, feeds_};
    AccountManagerLink account_manager_{log_,         *inputs_, store_, settings_,
                                        project_ops_, feeds_,   http_};

    // The plan in force, and the runs that it was made from.
    std::vector<Run> runs_;
    std::optional<Decisions> decisions_;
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
    bool aborts_tasks_ = false;
};

}  // namespace divvy
