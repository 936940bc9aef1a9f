// Carries out the planner's steps, and samples the running tasks, whose shared memory raises no
// events.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "daemon/tasks/containers.h"
#include "daemon/tasks/gpu_failures.h"
#include "daemon/tasks/restore_points.h"
#include "daemon/tasks/running_task.h"
#include "daemon/tasks/slot_work.h"
#include "model/plan/contact.h"
#include "plan/senses/card_senses.h"
#include "state/rules/tallies.h"

namespace divvy {

class TaskRunner {
public:
    // `on_change` is told when sampling has changed the runs.
    TaskRunner(EventLoop& loop, Log& log, Store& store, const Inputs& inputs, Enforcer& enforcer,
               DeviceWatch& devices, Handler on_change)
        : loop_{loop},
          log_{log},
          store_{store},
          inputs_{inputs},
          enforcer_{enforcer},
          on_change_{std::move(on_change)},
          failures_{loop,
                    store,
                    inputs,
                    enforcer,
                    watchdog_,
                    devices,
                    [this] { return process_runs(); }} {}

    // A card's power just now, if it tells that.
    std::function<std::optional<double>(const Gpu&)> watts_of;

    // Concludes the tasks that finished while no client was watching, or the disk was faulty.
    void conclude_finished();

    // Ends the tasks that have filled the disk, or may have lost writes to it.
    void make_room();

    // The tasks that have a process, or whose files are being prepared for one.
    std::vector<Run> runs() const;
    std::vector<TaskTree> trees() const;
    bool is_idle() const { return running_.empty(); }

    // Null if the task has no process.
    const RunningTask* find(const TaskId& id) const;

    // Credits the time since the last call to each running task and its project. To be called
    // before each plan.
    void account();

    void take_steps(const std::vector<Step>& steps, const Plan& plan);

    // Ends a task for good, whether or not it has a process.
    void abort(const TaskId& id, const TaskFailure& failure);

    // Kills the project's apps, and takes no notice of how they end.
    void discard(const Project& project);

    void follow_clock_jump(Seconds jump);
    void quit_all(Seconds grace);
    void kill_all();

    // Tells the apps of one project, or of all if `project_url` is empty, that their settings
    // have changed.
    void refresh_init_data(const std::string& project_url);

    void deliver(const Project& project, const Trickle& trickle);

    // Adds the tasks on that GPU and what was measured of them.
    void complete(GpuReport& report) const;
    CardWork work_on(const Gpu& gpu) const;

private:
    std::vector<Run> process_runs() const;
    void start(const Placement& placement);
    bool has_its_files(const TaskId& id);
    void resume(const Placement& placement);
    void set_up(const Placement& placement, const std::optional<Resumed>& resumed);
    void prepare(const Placement& placement, std::function<Result<>()> job,
                 std::function<void(const Placement&)> then);
    void launch(const Placement& placement, const Path& program,
                const std::optional<Resumed>& resumed);
    void put_off(const TaskId& id, const std::string& cause, Bytes room_needed = {});
    Result<GpuGrant> grant_for(const Placement& placement);
    Enforcement enforcement_of(const RunningTask& task) const;
    RunUse account_for_gpu(RunningTask& task, std::span<const Run> all, Seconds time);
    bool holds_up_screen(const RunningTask& task) const;
    void watch_gpu_tasks();
    void on_end(const TaskId& id, const AppEnd& end);
    void inspect();
    void sample();
    void schedule_sample();

    EventLoop& loop_;
    Log& log_;
    Store& store_;
    const Inputs& inputs_;
    Enforcer& enforcer_;
    Handler on_change_;
    Watchdog watchdog_{loop_, log_, store_, inputs_, enforcer_};
    SlotWork slots_{loop_, store_, inputs_};
    RestorePoints restore_points_{loop_, store_};
    Containers containers_{loop_, store_.state(), inputs_};
    GpuFailures failures_;
    EarlyUploads early_uploads_{loop_, store_};
    std::set<std::string> named_for_long_kernels_;
    std::map<TaskId, std::unique_ptr<RunningTask>> running_;
    Timer sample_timer_{loop_};
    Seconds accounted_at_{};
    Seconds inspected_at_{};
    Seconds last_end_at_{};
};

}  // namespace divvy
