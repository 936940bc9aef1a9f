// What the end of an app's process means for its task, and when a running task must be ended.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "model/state/app.h"
#include "model/state/app_notes.h"
#include "model/state/task.h"

namespace divvy {

struct ExitFacts {
    int exit_code = 0;
    int signal = 0;  // that killed it, or 0
    std::string start_error;
    bool told_to_quit = false;
    std::optional<int> finish_status;  // from boinc_finish_called
    std::optional<TemporaryExit> temporary_exit;
    bool lacks_resources = false;  // the `start_error` is the computer's, and not the program's
};

// By a signal that says nothing about the task, before it could finish.
bool is_killed(const ExitFacts& facts);

struct Finished {};
struct Stopped {};
struct Restart {
    TemporaryExit pause;
};
using ExitOutcome = std::variant<Finished, Stopped, Restart, TaskFailure>;

// `early_exits` are those before this one, since the last checkpoint.
ExitOutcome judge_exit(const ExitFacts& facts, int early_exits = 0);

std::optional<TaskFailure> exceeded_disk_limit(Bytes used, const Workunit& workunit);

// Which of a running task's bounds apply just now.
struct Bounds {
    Bytes memory;
    bool has_time_limit = true;
    std::optional<Bytes> disk_used;  // if that is to be checked
    int slowdown = 1;                // that the client itself may have caused, by its own choice
};

// The bound on time, disk or memory that a running task has passed.
std::optional<TaskFailure> exceeded_limit(const Progress& progress, const Workunit& workunit,
                                          const AppVersion& version, const Bounds& bounds);

}  // namespace divvy
