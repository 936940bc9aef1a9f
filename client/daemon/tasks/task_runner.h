// Carries out the planner's steps, and samples the running tasks, whose shared memory raises no
// events.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "daemon/gpu/device_watch.h"
#include "daemon/gpu/watchdog.h"
#include "daemon/tasks/gpu_failures.h"
#include "daemon/tasks/running_task.h"
#include "daemon/tasks/slot_work.h"
#include "model/plan/contact.h"
#include "plan/schedule/exit_options.h"

namespace divvy {

class TaskRunner {
public:
    TaskRunner(Context& context, Store& store, Enforcer& enforcer, Watchdog& watchdog,
               DeviceWatch& devices)
        : context_{context},
          store_{store},
          enforcer_{enforcer},
          watchdog_{watchdog},
          slots_{context, store},
          failures_{context,
                    store,
                    enforcer,
                    watchdog,
                    devices,
                    {[this] { return process_runs(); }, std::bind_front(&TaskRunner::fail, this)}},
          sample_timer_{context.loop} {}

    // Concludes the tasks that finished while no client was watching, or the disk was faulty.
    void finish_leftovers();

    // The tasks that have a process, or whose files are being copied for one.
    std::vector<Run> runs() const;
    const Milestones& milestones() const { return milestones_; }
    bool is_idle() const { return running_.empty(); }
    bool works_for(const Project& project) const;

    // Null if the task has no process.
    const RunningTask* find(const TaskId& id) const;

    // Credits the time since the last call to each running task and its project. To be called
    // before each plan.
    void account();

    void apply(const std::vector<Step>& steps, const Plan& plan);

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

private:
    std::vector<Run> process_runs() const;
    void start(const Placement& placement);
    void launch(const Placement& placement, const Path& program);
    void put_off(const Placement& placement, const std::string& cause);
    Result<GpuGrant> grant_for(const Placement& placement);
    Enforcement enforcement_of(const RunningTask& task) const;
    bool holds_up_screen(const RunningTask& task) const;
    void watch_gpu_tasks();
    void on_end(const TaskId& id, const AppEnd& end);
    void fail(const TaskId& id, const TaskFailure& failure);
    void inspect();
    void sample();
    void schedule_sample();

    Context& context_;
    Store& store_;
    Enforcer& enforcer_;
    Watchdog& watchdog_;
    SlotWork slots_;
    GpuFailures failures_;
    EarlyUploads early_uploads_{context_, store_};
    std::set<std::string> named_for_long_kernels_;
    std::map<TaskId, std::unique_ptr<RunningTask>> running_;
    Milestones milestones_;
    Timer sample_timer_;
    Seconds accounted_at_{};
    Seconds inspected_at_{};
    Seconds last_end_at_{};
};

}  // namespace divvy
