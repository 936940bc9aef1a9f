// A task's process: steering it, and turning what it does into the task's events.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "daemon/core/inputs.h"
#include "daemon/core/store.h"
#include "daemon/tasks/app_session.h"
#include "daemon/tasks/early_uploads.h"
#include "daemon/tasks/suspend_cycle.h"
#include "daemon/tasks/task_start.h"
#include "host/process/process_table.h"
#include "state/gpu_check.h"

namespace divvy {

// How long an app that listens has to quit, before it is killed.
inline constexpr Seconds quit_grace{60};

class RunningTask {
public:
    // `on_end` is called once the process tree is gone. It should call `settle`, and may then
    // destroy this object.
    RunningTask(EventLoop& loop, Log& log, Store& store, const Inputs& inputs,
                const Placement& placement, const GpuGrant& grant, StartedApp app,
                std::function<void(const AppEnd&)> on_end);

    const Run& run() const { return run_; }
    int pid() const { return session_.process().pid(); }
    const std::optional<Gpu>& gpu() const { return gpu_; }

    const TaskTree& tree() const { return session_.process().tree(); }
    const AppViews& views() const { return session_.views(); }

    Seconds age() const { return steady_clock() - started_at_; }
    // Of those in the data directory that its processes still hold open, as tmpfile() makes them.
    Bytes size_of_deleted_files(const ProcessTable& processes) const;

    // Also stops the process if the event calls for that.
    void send(const TaskEvent& event);

    // To be called about once a second for a GPU task.
    void note_proof(const Enforcement& proved);

    void place(const Placement& placement) { run_.placement = placement; }
    void keep_to_its_cpus(const ProcessTable& processes) const {
        session_.process().keep_to(run_.placement.cpus, processes);
    }

    void suspend();
    void resume();
    void quit(Seconds grace);
    void stop_if_it_must();
    void kill() { session_.kill(); }
    void abort_guest() { session_.abort_guest(); }
    void kill_now(Seconds deadline) { session_.kill_now(deadline); }
    // The first fault is the one that counts.
    void kill_for(const GpuFault& fault);

    // `has_gate` says whether a hook has reported in.
    void keep_to_cycle(bool has_gate);
    bool is_held_by_cycle() const { return cycle_.is_proved(); }

    void refresh_init_data();
    void announce_trickle_down() { session_.announce_trickle_down(); }

    // Exchanges messages with the app.
    void hear_app(EarlyUploads& uploads, bool is_network_suspended);

    // Whether it should be measured before the next round: it is new, or says that it has grown.
    bool awaits_inspection() const;

    // By how much the last `time` counts towards its elapsed time.
    double weight_of(Seconds time, const GateTime& totals, const GateLimit& limit) {
        return lost_time_.weight_of(time, totals, limit);
    }

    // What its gate has counted since the last call. The app can write to that count.
    Seconds take_busy_time(const GateTime& totals) {
        return std::clamp(totals.busy - std::exchange(busy_counted_, totals.busy), {}, age());
    }

    // Measures the process tree and the slot.
    void inspect(const ProcessTable& processes, bool has_kernel_running);

    // The CPUs that it has kept busy since this last gave a figure, once that is long enough ago.
    std::optional<double> take_cpu_use(Seconds at_least_used = {});

    // Tells the task of its exit. Gives the try if its GPU is to be checked.
    std::optional<EndedTry> settle(const AppEnd& end);

private:
    const TaskId& id() const { return run_.placement.task; }
    const Project& project() const { return *store_.state().project(id().project_url); }
    const Task& task() const { return *project().task(id().name); }
    Path slot() const { return store_.dir().slot(task().progress()->slot); }
    Bytes memory_limit() const;
    void take_news(bool is_leaving, bool is_network_suspended);

    Log& log_;
    Store& store_;
    const Inputs& inputs_;
    Run run_;
    int looks_without_proof_ = 0;
    std::optional<Gpu> gpu_;
    int shared_memory_key_;
    AppSession session_;
    SuspendCycle cycle_;
    Time started_ = wall_clock();
    Seconds started_at_ = steady_clock();
    Seconds cpu_time_at_start_ = task().progress()->current.cpu_time;
    Seconds cpu_use_since_ = started_at_;
    Seconds cpu_time_then_ = cpu_time_at_start_;
    LostTime lost_time_;
    Seconds busy_counted_{};
    Bytes stated_memory_;  // by a wrapper, of its container
    bool is_inspected_ = false;
    bool wants_to_compute_ = false;
    bool may_want_uploads_ = true;
    std::optional<GpuFault> fault_;
    std::optional<Seconds> finish_seen_at_;
};

}  // namespace divvy
