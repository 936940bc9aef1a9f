// The longer steps of a task's table of transitions.
#pragma once

#include <string>
#include "state/task_transitions.h"

namespace divvy {

// These are in task_running.cpp.
std::string network_notice(const Task& task);
void count_work(TaskChange& change, const task_event::Worked& event);
void take_status(TaskChange& change, const task_event::StatusReceived& event);
void check_limits(TaskChange& change, const task_event::Measured& event);
void abort_process(TaskChange& change, const task_event::Aborted& event);

// These are in task_ending.cpp.
void take_exit(TaskChange& change, const task_event::Exited& event);
void retry_or_fail(TaskChange& change, const task_event::GpuChecked& event);
void conclude(TaskChange& change, const task_event::OutputsSealed& event);
void abort_now(TaskChange& change, const task_event::Aborted& event);
void give_up(TaskChange& change, const task_event::Stranded& event);

// Makes a task that has a slot ready to go on from its last checkpoint.
void rewind(TaskChange& change, task_state::Postponement postponed = {});

// These are in task_holds.cpp. The first two are for a task that is waiting.
void hold_after_failed_start(TaskChange& change, const std::string& cause);
void await_room(TaskChange& change, Bytes needed);
// `errors` is the task's stderr.
void count_failure(TaskChange& change, const std::string& message, const std::string& errors);
void end_hold(TaskChange& change);

}  // namespace divvy
