// The slow file work before a task starts and after it has finished, done off the loop.
#pragma once

#include <functional>
#include <list>
#include <optional>
#include <vector>

#include "daemon/core/inputs.h"
#include "daemon/core/store.h"
#include "host/app/slot.h"
#include "plan/schedule/reconcile.h"

namespace divvy {

class SlotWork {
public:
    SlotWork(EventLoop& loop, Store& store, const Inputs& inputs)
        : loop_{loop}, store_{store}, inputs_{inputs} {}

    // The task's own, or else an empty one.
    Result<int> slot_for(const Task& wanting) const;

    // Runs `job` on another thread, while the task keeps its place. `then` is told where that now
    // is, and whether it has lost it.
    void prepare(const Placement& placement, std::function<Result<>()> job,
                 std::function<void(const Run&, const Result<>&)> then);

    // Packs and hashes the outputs of a task that is in the state Finishing.
    void seal_outputs(const TaskId& id);

    // The tasks whose files are being prepared.
    std::vector<Run> runs() const;
    // Says whether the task is one of those.
    bool take_step(const Step& step);

    void forget(const std::string& project_url);

private:
    struct SlotJob {
        TaskId task;  // empty once it is forgotten
        int slot = 0;
        std::optional<Run> run;
    };
    using SlotJobs = std::list<SlotJob>;

    // Gives the job if its task is still there to go on with.
    std::optional<SlotJob> end(SlotJobs::iterator job);

    EventLoop& loop_;
    Store& store_;
    const Inputs& inputs_;
    SlotJobs jobs_;
};

}  // namespace divvy
