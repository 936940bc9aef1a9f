// A task while it has a process: following its progress, and acting on how it ends.
#pragma once

#include <optional>

#include "daemon/core/clock.h"
#include "daemon/core/store.h"
#include "daemon/tasks/app_session.h"
#include "daemon/tasks/early_uploads.h"
#include "daemon/tasks/suspend_cycle.h"
#include "daemon/tasks/task_start.h"
#include "host/process/process_table.h"
#include "model/plan/gpu_report.h"
#include "model/plan/plan.h"
#include "state/rules/exit_outcome.h"

namespace divvy {

// How long an app that listens has to quit, before it is killed.
inline constexpr Seconds quit_grace{60};

class RunningTask {
public:
    // `on_end` is called once the process tree is gone. It should call `settle`, and may then
    // destroy this object.
    RunningTask(Context& context, Store& store, const Placement& placement, const GpuGrant& grant,
                StartedApp app, std::function<void(const AppEnd&)> on_end);

    const Run& run() const { return run_; }
    int pid() const { return session_.process().pid(); }
    const std::optional<Gpu>& gpu() const { return gpu_; }

    // To be called about once a second for a GPU task.
    void note_proof(const Enforcement& proved);
    void place(const Placement& placement) { run_.placement = placement; }
    void keep_to_its_cpus(const ProcessTable& processes) const {
        session_.process().keep_to(run_.placement.cpus, processes);
    }
    void suspend();
    void resume();
    void quit(Seconds grace);
    void abort(const TaskFailure& failure);
    void kill() { session_.kill(); }
    void kill_now() { session_.kill_now(); }
    // Kills it for a hang or a lost GPU.
    void give_up(const std::string& cause);
    const std::string& given_up_because() const { return given_up_because_; }

    // `has_gate` says whether a hook has reported in.
    void keep_to_cycle(bool has_gate);
    bool is_held_by_cycle() const { return cycle_.is_proved(); }

    void refresh_init_data();
    void announce_trickle_down() { session_.announce_trickle_down(); }

    void add_elapsed(Seconds weighted) { task().progress->current.elapsed += weighted; }

    // Exchanges messages with the app. A task that is leaving quits here, at its checkpoint.
    void hear_app();
    void follow_uploads(EarlyUploads& uploads);

    // Measures the process tree and the slot, and ends a task that has passed a limit or stalled.
    void inspect(const ProcessTable& processes, bool has_kernel_running);

    // The CPUs that it has kept busy since this last gave a figure, once that is long enough ago.
    std::optional<double> take_cpu_use();

    // A task that has finished, failed or been given up has yet to be dealt with.
    ExitOutcome settle(const AppEnd& end);
    Seconds started_at() const { return started_at_; }
    bool is_aborted() const { return aborted_.has_value(); }

private:
    Project& project() { return *context_.state.project(run_.placement.task.project_url); }
    Task& task() { return *project().task(run_.placement.task.name); }
    Bytes memory_limit() const;
    void end_if_stalled();
    bool take_news();
    void note_cpu_time(Seconds total);
    ExitFacts exit_facts(const AppEnd& end);
    void postpone(const Restart& restart);
    bool is_retried_with_fp64(const ExitOutcome& outcome, const AppEnd& end);

    Context& context_;
    Store& store_;
    Run run_;
    int looks_without_proof_ = 0;
    std::optional<Gpu> gpu_;
    int shared_memory_key_;
    AppSession session_;
    SuspendCycle cycle_;
    Seconds started_at_ = steady_clock();
    std::string given_up_because_;
    Seconds cpu_time_at_start_;
    Seconds cpu_use_since_ = started_at_;
    Seconds cpu_time_then_ = cpu_time_at_start_;
    Effort last_life_ = task().progress->current;
    Bytes planned_memory_;  // as it was when planning was last asked to look at it
    bool may_want_uploads_ = true;
    bool told_to_quit_ = false;
    std::optional<TaskFailure> aborted_;
    std::optional<Seconds> finish_seen_at_;
};

}  // namespace divvy
