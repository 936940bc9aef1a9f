// Trying a failed GPU task again with a weaker mechanism, and learning which one an app needs.
#pragma once

#include <optional>
#include <string>

#include "model/plan/world.h"
#include "state/rules/exit_outcome.h"

namespace divvy {

// After this long, what was learned of an app version is put to the test again.
inline constexpr Seconds retest_interval = std::chrono::weeks{1};

// Changes when the driver is updated.
std::string driver_of(const Gpu& gpu);

// The task's record, which is blank if there is none.
TaskRetry retry_of(const State& state, const TaskId& id);

// Begins a record if there is none.
TaskRetry& retry_for(State& state, const TaskId& id);

// What the task starts with on that GPU, by its own earlier tries and by its app version's.
Fallback fallback_for(const State& state, const TaskId& id, const Gpu& gpu, Time now);

// Leaves the assignment with the weakest of the GPU's mechanism, its project's and its fallback.
void weaken(GpuAssignment& assignment, std::optional<EnforceWith> projects_choice);

// Whether a mechanism keeps the task to some of the GPU's units, or has a part in its work.
bool is_limited_in_space(const GpuAssignment& assignment, const Gpu& gpu);

// A try that has ended by itself and failed, on a GPU that is still there.
struct FailedTry {
    TaskId task;
    GpuAssignment assignment;
    TaskFailure failure;
};

struct NextTry {
    Fallback fallback = Fallback::none;
    bool starts_afresh = false;  // in an emptied slot, and not from its checkpoint
};

// Notes the failure. Absent if the task is to be reported as failed.
std::optional<NextTry> note_failed_try(State& state, const FailedTry& failed, const Gpu& gpu,
                                       const Policy& policy, Time now);

// Gives the fallback that the task's app version starts with from now on, if that has changed.
std::optional<Fallback> note_finished_try(State& state, const TaskId& id,
                                          const GpuAssignment& assignment, const Gpu& gpu,
                                          Time now);

// Drops the records of tasks that have ended, and of app versions that are gone.
void prune_retries(State& state);

void follow_project_move(Retries& retries, const std::string& old_url, const std::string& url);

// Tells the user what an app version runs with from now on.
std::string fallback_notice(const AppVersion& version, const Gpu& gpu, Fallback fallback);

// "with time_gate alone" or "without the gate".
std::string fallback_phrase(Fallback fallback);

}  // namespace divvy
