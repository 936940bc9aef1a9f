// A task's state machine, which the client and the simulator both run.
#pragma once

#include "model/state/state.h"
#include "state/effects.h"
#include "state/task_events.h"

namespace divvy {

// Does nothing if there is no such task, or its state has no use for the event.
Effects apply(State& state, const TaskId& id, const TaskEvent& event, Time now);

// One task on its way through an event.
struct TaskChange {
    State& state;
    Project& project;
    Task& task;
    Time now;
    Effects& effects;

    TaskState& from() const { return task.state; }
    TaskId id() const { return project.id_of(task); }
};

// The same for a task that is at hand, whose effects are added to others.
void apply(TaskChange change, const TaskEvent& event);

}  // namespace divvy
