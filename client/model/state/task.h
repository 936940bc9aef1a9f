// A task, which BOINC's files call a result, from its download to its report.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "model/base/boxed.h"
#include "model/base/units.h"
#include "model/state/file.h"
#include "model/state/tally.h"

namespace divvy {

// A task's state as BOINC's files, servers and managers number it.
enum class ResultState {
    received = 0,
    downloading = 1,
    ready = 2,
    failed = 3,
    uploading = 4,
    uploaded = 5,
    aborted = 6,
    upload_failed = 7,
};

struct ResultStatus {
    ResultState result = ResultState::uploaded;
    int exit_status = 0;
    Time completed;
};

struct TaskId {
    std::string project_url;
    std::string name;

    friend auto operator<=>(const TaskId&, const TaskId&) = default;
};

// How far a task has come. `elapsed` is weighted by the part of its GPU that the task was given.
struct Effort {
    Seconds cpu_time{};
    Seconds elapsed{};
    double fraction_done = 0;
};

// What a task has from its first start to its end.
struct Progress {
    int slot = 0;
    std::vector<std::string> gpu_ids;  // that it began on, and stays on
    Effort current;
    Effort checkpoint;
    Bytes memory;
    Bytes address_space;  // not stored
    Bytes peak_memory;
    Bytes peak_disk;
    int early_exits = 0;    // since the last checkpoint
    int interruptions = 0;  // the same, by a signal or an error that was not its own
    int stalls = 0;         // not stored
    // No run has reached a checkpoint from its files since the client started or put them back.
    bool is_unproved = false;
    Tally tally;
    std::string unknown;

    bool has_checkpoint() const { return checkpoint.elapsed > Seconds{0}; }
    Seconds unsaved() const { return current.elapsed - checkpoint.elapsed; }
};

// What an app has counted itself, for a server that gives credit by that.
struct CountedOperations {
    std::optional<double> flops;
    std::optional<double> floating;
    std::optional<double> iops;
    std::optional<double> integer;

    friend bool operator==(const CountedOperations&, const CountedOperations&) = default;
};

// What planning asks of every task, copied from its workunit so that no plan has to look that up.
struct Demand {
    int build = -1;  // among its project's; -1 without a workunit
    double operations = 0;
    Bytes memory;
};

struct TaskFailure {
    int exit_status = 0;
    std::string message;
};

// The states of a task, in the order in which it passes them. Only state/task_transitions.cpp
// leads from one to another.
namespace task_state {

struct Postponement {
    Time until;
    std::string reason;
    bool doubts_clock = false;  // its deadline passed as the clock was set ahead
    Bytes room_needed;          // it ends as soon as that much of the disk is free
};

// What the first two states have in common. A task that has run before keeps its slot.
struct Waiting {
    Postponement postponed;
    Boxed<Progress> progress;
};
struct Downloading : Waiting {};
struct Ready : Waiting {};

// It has a process, or its files are being copied for one.
struct Running {
    Boxed<Progress> progress;
    std::optional<TaskFailure> aborted;  // takes effect once the process is gone
    Effort last_life;                    // when it last showed that it has not stalled
    Bytes planned_memory;                // that plans have counted on
    Seconds measured_at{};               // by its elapsed time
    bool waits_for_network = false;      // as its app says

    int tuned_count = 0;  // the most tasks that <gpu_usage>auto has put in its slice

    Bytes disk_at_start;  // its own
    Bytes room_at_start;
    bool has_lost_writes = false;  // to a full disk, for all that is known
    Bytes room_needed;             // if it is what has filled the disk

    // Whether its process is to end, whatever the plan says.
    bool must_stop() const { return aborted || has_lost_writes || room_needed > Bytes{}; }
};

// A try has failed, and it is not yet known whether the task or its GPU was at fault.
struct CheckingGpu {
    Boxed<Progress> progress;
    std::string gpu_id;
    TaskFailure failure;  // blank if the watchdog ended it
};

// Its app has succeeded, and its outputs are being packed and hashed.
struct Finishing {
    Boxed<Progress> progress;
    std::optional<TaskFailure> aborted;  // takes effect once that is done
    std::string device;                  // a GPU's id, "CPU", or empty if no client saw it end
    int tuned_count = 0;                 // as it was while it ran
};

struct Uploading {};

struct ReadyToReport : ResultStatus {};

// The server has the report, and the task is about to be forgotten.
struct Reported {};

}  // namespace task_state

using TaskState =
    std::variant<task_state::Downloading, task_state::Ready, task_state::Running,
                 task_state::CheckingGpu, task_state::Finishing, task_state::Uploading,
                 task_state::ReadyToReport, task_state::Reported>;

struct Task {
    // A plan reads these of every task, so they are kept together.
    bool suspended = false;  // by the user, in whichever state
    Demand demand;
    Time deadline;
    Time received;
    TaskState state;

    std::string name;
    std::string workunit_name;
    std::string platform;
    int version_num = 0;
    std::string plan_class;
    std::vector<FileRef> outputs;
    bool report_immediately = false;

    // These go into its report.
    Seconds final_cpu_time{};
    Seconds final_elapsed{};
    Bytes final_peak_memory;
    Bytes final_peak_disk;
    Boxed<CountedOperations> operations;
    std::string stderr_text;

    std::optional<Seconds> final_wall;  // where it differs from `final_elapsed`
    std::string unknown;

    template <class... Cases>
    bool is() const {
        return (std::holds_alternative<Cases>(state) || ...);
    }

    // Whether it has yet to finish computing, for good or ill.
    bool has_work_left() const {
        return !is<task_state::Uploading, task_state::ReadyToReport, task_state::Reported>();
    }

    bool is_ready_to_report() const { return is<task_state::ReadyToReport>(); }
    bool is_unstarted() const { return has_work_left() && progress() == nullptr; }

    // Each of these gives null in the states that have none.
    const task_state::Waiting* waiting() const {
        if (const auto* ready = std::get_if<task_state::Ready>(&state)) return ready;
        return std::get_if<task_state::Downloading>(&state);
    }
    const Progress* progress() const {
        if (const auto* idle = waiting()) return idle->progress.get();
        if (const auto* running = std::get_if<task_state::Running>(&state))
            return running->progress.get();
        if (const auto* failed = std::get_if<task_state::CheckingGpu>(&state))
            return failed->progress.get();
        const auto* const finishing = std::get_if<task_state::Finishing>(&state);
        return finishing == nullptr ? nullptr : finishing->progress.get();
    }
    task_state::Waiting* waiting() {
        return const_cast<task_state::Waiting*>(std::as_const(*this).waiting());
    }
    Progress* progress() { return const_cast<Progress*>(std::as_const(*this).progress()); }

    // For how long it has run, whatever its share was.
    Seconds wall_time() const {
        if (progress() == nullptr) return final_wall.value_or(final_elapsed);
        return std::max(progress()->tally.wall(), progress()->current.elapsed);
    }
    Seconds weighted_time() const {
        return progress() == nullptr ? final_elapsed : progress()->current.elapsed;
    }

    // The same state in BOINC's terms.
    ResultStatus status() const {
        if (const auto* ended = std::get_if<task_state::ReadyToReport>(&state)) return *ended;
        if (is<task_state::Downloading>()) return {ResultState::downloading};
        return {has_work_left() ? ResultState::ready : ResultState::uploading};
    }
};

}  // namespace divvy
