// How commands pass through the pacer.
#pragma once

#include "gate/opencl/layer.h"

namespace divvy::gate {

// Null unless the queue is on the assigned device.
Pacer* pacer_for(cl_command_queue queue);
// Calls `enqueue` with the place for its event once the pacer lets it.
cl_int launch(cl_command_queue queue, Kind kind, cl_event* app_event,
              FunctionRef<cl_int(cl_event*)> enqueue);
// Calls `enqueue`. If that blocks, the wait for the work before it is slept through.
cl_int run_blocking(cl_command_queue queue, cl_bool blocks, FunctionRef<cl_int()> enqueue);

}  // namespace divvy::gate
