// All that can happen to a task. An event carries the facts that its rules need.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "model/base/result.h"
#include "model/plan/gpu_report.h"
#include "model/plan/plan.h"
#include "state/gpu/suspects.h"
#include "state/rules/exit_outcome.h"
#include "state/rules/tallies.h"

namespace divvy {

// What a task's slot holds for its report.
struct SlotContents {
    std::string errors;  // the end of its stderr
    Bytes size;
};

namespace task_event {

struct FilesArrived {};
struct FileLost {};

// The plan has chosen it.
struct Scheduled {
    int slot = 0;  // unless it has one
    Bytes room;    // on the disk
};
// Its last run did not end in order, so its files are those of its restore point again.
struct RolledBack {
    std::optional<Effort> checkpoint;  // absent if it starts afresh
    bool is_restored = true;           // not a virtual machine's, which are as they were found
};
struct Launched {
    std::optional<GpuAssignment> assignment;
    std::string place;  // in words, for a GPU task
};
// Without a cause it is not put off, as when the plan has changed or the disk is to blame.
struct NotLaunched {
    std::string cause;
    SlotContents slot;
    Bytes room_needed;  // on the disk, if that is the cause
};

struct Worked {
    const Run* run = nullptr;
    std::span<const Gpu> gpus;
    RunUse use;
    Company company;
    Seconds time{};
    Seconds rec_half_life{};
};
struct StatusReceived {
    AppStatus status;
    bool is_leaving = false;  // it is to quit at a checkpoint
    bool is_network_suspended = false;
};
struct Measured {
    Seconds cpu_time{};
    Bytes memory;
    Bytes address_space;
    Bytes disk;
    Bytes memory_limit;
    bool has_finish_file = false;
    bool has_kernel_running = false;
    bool is_computing = true;  // it is neither suspended nor stopping
};

// Its processes are gone.
struct Exited {
    ExitFacts facts;
    Seconds cpu_time{};
    SlotContents slot;
    FinishNote finish_note;
    bool has_empty_finish_file = false;
    bool is_disk_faulty = false;

    // These are for a GPU task.
    const Gpu* gpu = nullptr;
    std::optional<GpuAssignment> assignment;
    std::optional<Strike> strike;   // for which the watchdog ended it
    bool has_fp64_card = false;     // some card with double precision could run it
    std::optional<double> cpu_use;  // if that was never measured while it ran
};
// Its slot shows that it succeeded while no client was watching.
struct FoundFinished {};

// It goes on from its checkpoint, unless it has failed or starts afresh.
struct GpuChecked {
    std::optional<TaskFailure> failure;
    SlotContents slot;
    std::string retry_note;  // for its stderr, if it is tried again with a weaker mechanism
    bool starts_afresh = false;
};

struct Output {
    std::string name;
    Bytes size;
    std::string md5;
};
struct OutputsSealed {
    Result<std::vector<Output>> outputs;
    SlotContents slot;
    std::span<const Gpu> gpus;
    bool is_disk_faulty = false;
    bool has_io_error =
        false;  // the outputs are as the task should make them, for all that is known
};

// An output is not on the disk as it was sealed.
struct OutputLost {};
struct FilesSent {};
struct Acknowledged {};

// By the user, its project or the client's exit.
struct Aborted {
    TaskFailure failure;
    SlotContents slot;
};
// It cannot go on, as when a transfer has failed or it has not started by its deadline.
struct Stranded {
    TaskFailure failure;
};
struct Suspended {
    bool is_suspended = true;
};

}  // namespace task_event

using TaskEvent = std::variant<
    task_event::FilesArrived, task_event::FileLost, task_event::Scheduled, task_event::RolledBack,
    task_event::Launched, task_event::NotLaunched, task_event::Worked, task_event::StatusReceived,
    task_event::Measured, task_event::Exited, task_event::FoundFinished, task_event::GpuChecked,
    task_event::OutputsSealed, task_event::OutputLost, task_event::FilesSent,
    task_event::Acknowledged, task_event::Aborted, task_event::Stranded, task_event::Suspended>;

}  // namespace divvy
