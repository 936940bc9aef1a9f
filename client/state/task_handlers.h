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

// It keeps its slot and its GPU. `note` is for its stderr.
void start_afresh(TaskChange& change, const std::string& note);
void change_slot(TaskChange& change, SlotChange::Kind kind, const std::string& note = "");

// These are in task_company.cpp. The first three say whether the task is tried again: alone, as it
// may have lacked video memory; beside fewer; or afresh, as its app has left no outputs.
bool outlives_guess(TaskChange& change, const task_event::Exited& event);
bool outlives_crowd(TaskChange& change, const task_event::Exited& event,
                    const ExitOutcome& outcome);
bool redoes_crowded_run(TaskChange& change, const task_event::OutputsSealed& event,
                        const task_state::Finishing& finishing);
void learn_of_count(TaskChange& change, const Gpu& gpu, const task_state::Finishing& finishing);

// These are in task_holds.cpp. The first two are for a task that is waiting.
void hold_after_failed_start(TaskChange& change, const std::string& cause);
void await_room(TaskChange& change, Bytes needed);
// `errors` is the task's stderr.
void count_failure(TaskChange& change, const std::string& message, const std::string& errors);
void end_hold(TaskChange& change);

}  // namespace divvy
