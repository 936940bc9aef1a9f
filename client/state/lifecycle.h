// A task's way from state to state, and the files that each state needs moved.
#pragma once

#include <string>
#include <vector>

#include "model/state/project.h"
#include "state/rules/exit_outcome.h"

namespace divvy {

// Ends a task that has no process, to be reported as an error.
void fail_task(Project& project, Task& task, const TaskFailure& failure, Time now);

// Moves on each task whose transfers are over, or that missed its deadline without starting.
// Returns those that have become ready to report.
std::vector<Task*> advance_tasks(Project& project, Time now);

struct Transfer {
    std::string file_name;
    Direction direction = Direction::download;
};

// In the order of the tasks that wait for them, and then the files that belong to no task.
std::vector<Transfer> wanted_transfers(const Project& project);

// Forgets the workunits, superseded app versions and files that no task needs, and returns the
// names of the files, to be deleted.
std::vector<std::string> collect_garbage(Project& project, Time now);

// Forgets all tasks, and the apps and files that the project sent. Returns the files' names.
std::vector<std::string> forget_work(Project& project);

}  // namespace divvy
