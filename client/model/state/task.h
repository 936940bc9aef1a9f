// A task, which BOINC's files call a result, from its download to its report.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "model/base/units.h"
#include "model/state/file.h"

namespace divvy {

// The numbers are BOINC's.
enum class TaskState {
    received = 0,
    downloading = 1,
    ready = 2,
    failed = 3,
    uploading = 4,
    uploaded = 5,
    aborted = 6,
    upload_failed = 7,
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
    int early_exits = 0;  // since the last checkpoint
    int stalls = 0;       // not stored
    std::string unknown;

    bool has_checkpoint() const { return checkpoint.elapsed > Seconds{0}; }
    Seconds unsaved() const { return current.elapsed - checkpoint.elapsed; }
};

// What planning asks of every task, copied from its workunit so that no plan has to look that up.
struct Demand {
    int build = -1;  // among its project's; -1 without a workunit
    double operations = 0;
    Bytes memory;
};

struct Task {
    // A plan reads these of every task, so they are kept together.
    TaskState state = TaskState::downloading;
    bool suspended = false;
    bool ready_to_report = false;
    Demand demand;
    Time deadline;
    Time received;
    Time postponed_until;
    std::optional<Progress> progress;

    std::string name;
    std::string workunit_name;
    std::string platform;
    int version_num = 0;
    std::string plan_class;
    std::vector<FileRef> outputs;
    std::string postponed_because;

    int exit_status = 0;
    Seconds final_cpu_time{};
    Seconds final_elapsed{};
    Bytes final_peak_memory;
    Bytes final_peak_disk;
    std::string stderr_text;
    bool report_immediately = false;
    Time completed;
    std::string unknown;

    // Whether it has yet to finish computing, for good or ill.
    bool has_work_left() const { return state <= TaskState::ready && !ready_to_report; }
};

}  // namespace divvy
