// A copy of a task's files as they were at one moment. After a power cut any of the files that an
// app had not synced may be empty, short or older than the others, and an app that went on from
// those could give a wrong result. From a restore point it goes on as if it had been killed at that
// moment.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/app/task_files.h"
#include "model/state/task.h"

namespace divvy {

struct RestorePoint {
    TaskId task;
    Effort checkpoint;
    // The files that are too large to copy are synced where they are, and have no content here.
    std::vector<TaskFile> files;
};

std::string write_restore_point(const RestorePoint& point);
// Absent if the text is not a whole one.
std::optional<RestorePoint> read_restore_point(std::string_view text);

// Syncs the task's files, and copies those that have changed since `earlier` and some others. The
// app may be running. Absent if nothing has changed.
std::optional<std::vector<TaskFile>> copy_task_files(const TaskPlaces& places,
                                                     const std::vector<TaskFile>& earlier);

// Whether the files that were not copied are still as they were, but for what has been added.
bool can_restore(const TaskPlaces& places, const std::vector<TaskFile>& files);

// Leaves the task with just those files. None of its processes may be running.
Result<> restore_task_files(const TaskPlaces& places, const std::vector<TaskFile>& files);

}  // namespace divvy
