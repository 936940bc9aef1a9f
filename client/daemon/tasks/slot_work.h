// The slow file work before a task starts and after it has finished, done off the loop.
#pragma once

#include <functional>
#include <list>
#include <optional>
#include <vector>

#include "daemon/core/store.h"
#include "host/app/slot.h"
#include "plan/schedule/reconcile.h"
#include "state/rules/exit_outcome.h"

namespace divvy {

class SlotWork {
public:
    SlotWork(Context& context, Store& store) : context_{context}, store_{store} {}

    // Gives the task a slot if it has none, and the links in it.
    Result<SlotSetup> set_up(const Project& project, Task& task);

    // Meanwhile the task keeps its place. `then` is told where that now is, unless it has lost it.
    void copy_in(const Placement& placement, std::vector<FileMove> copies,
                 std::function<void(const Placement&, const Result<>&)> then);

    // Packs and hashes the outputs of a task whose app has succeeded, and concludes it.
    void finish(const Project& project, Task& task,
                std::function<void(Project&, const Task&)> on_success);

    // The tasks whose files are being copied.
    std::vector<Run> runs() const;

    // Each of these two says whether the task is one that is worked on here.
    bool take_step(const Step& step);
    bool abort_afterwards(const TaskId& id, const TaskFailure& failure);

    bool works_on(const TaskId& id) const;
    bool works_for(const std::string& project_url) const;
    void forget(const std::string& project_url);

private:
    struct SlotJob {
        TaskId task;  // empty once it is forgotten
        int slot = 0;
        std::optional<Run> run;
        std::optional<TaskFailure> aborted;
    };
    using SlotJobs = std::list<SlotJob>;

    Result<int> free_slot() const;
    SlotJobs::iterator job_of(const TaskId& id);

    // Gives the chore if its task is still there to go on with.
    std::optional<SlotJob> end(SlotJobs::iterator job);

    Context& context_;
    Store& store_;
    SlotJobs jobs_;
};

}  // namespace divvy
