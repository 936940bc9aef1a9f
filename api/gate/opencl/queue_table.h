// What the gate knows of the app's queues, so that it need not ask the driver at each launch and
// never uses a queue that the app has released.
#pragma once

#include "gate/opencl/layer.h"

namespace divvy::gate {

struct QueueFacts {
    cl_device_id device = nullptr;  // null for a handle that the driver does not know
    bool is_assigned = false;
    bool is_out_of_order = false;
};

QueueFacts facts_of(cl_command_queue queue);

void note_retain(cl_command_queue queue);
// Says whether the app may have no reference left after this release.
bool note_release(cl_command_queue queue);
void forget_queue(cl_command_queue queue);

// The queue has a command that the pacer does not follow, and whose event others may wait for.
void note_unflushed_event(cl_command_queue queue);
void flush_queues_with_events();
// These two do nothing for a queue that is forgotten. The first is false if another thread's use of
// the queue rules out a flush just now.
bool flush_queue(cl_command_queue queue);
void with_queue(cl_command_queue queue, FunctionRef<void()> use);

// Holds the app's latest event in the queue, which can then serve in place of a marker.
void keep_event(cl_command_queue queue, cl_event event);
// The caller releases it. It is null if there is none.
cl_event kept_event_of(cl_command_queue queue);

// Whether the gate is flushing the queue, or has since this was last asked.
bool take_was_flushed(cl_command_queue queue);

}  // namespace divvy::gate
