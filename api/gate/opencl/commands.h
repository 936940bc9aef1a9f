// How commands pass through the pacer.
#pragma once

#include "gate/opencl/dependencies.h"
#include "gate/opencl/layer.h"

namespace divvy::gate {

// What the gate needs to know of a call that queues a command.
struct Command {
    cl_command_queue queue = nullptr;
    cl_uint wait_count = 0;
    const cl_event* wait_list = nullptr;
    cl_event* event = nullptr;  // where the app wants it
    Kind kind = 0;              // 0 for a command that takes no device time to speak of
    bool blocks = false;
    Ordering ordering;
};

// Makes the driver's call, which takes the place for the command's event.
using Enqueue = FunctionRef<cl_int(cl_event*)>;

cl_int submit(const Command& command, Enqueue enqueue);

// Calls `enqueue` for an event of the gate's own, which the app gets too if it wants one.
cl_int enqueue_with_event(const Command& command, Enqueue enqueue, cl_event& own);

// Sleeps through most of the work in the queue, and then makes a call that waits for it.
cl_int wait_for_queue(Pacer& pacer, cl_command_queue queue, FunctionRef<cl_int()> call);
void sleep_through_queue(Pacer& pacer, cl_command_queue queue);

// Passes on the status of a blocking call, once the work that it should have waited for has ended.
cl_int after_blocking(cl_command_queue queue, cl_int status);

Callbacks callbacks_now();

}  // namespace divvy::gate
