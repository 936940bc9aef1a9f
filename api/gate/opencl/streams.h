// OpenCL's queues as the pacer's streams, and what sets some drivers apart.
#pragma once

#include "gate/opencl/layer.h"

namespace divvy::gate {

Stream stream_of(cl_command_queue queue, bool is_out_of_order);

// Null unless the task has an OpenCL device.
Pacer* opencl_pacer();

// For the status of a call or of an event.
WorkState state_of(cl_int status);
// A failed query gives its own error.
cl_int status_of(cl_event event);

struct Quirks {
    // Intel's runtime for CPUs.
    bool computes_in_waits = false;
    // In Mesa 22's rusticl, a blocking call waits only for commands that nobody has flushed yet.
    bool waits_skip_flushed_work = false;
    // It also ends no event of a flush while a later command of that flush waits for a user event,
    // unless somebody waits for that event.
    bool ends_events_late = false;
    // Mesa's clover takes no lock between a launch and another thread's flush.
    bool is_thread_unsafe = false;
    // After one call on a queue from a second thread, NVIDIA's keeps a thread of its own spinning,
    // and each launch takes a third longer. Calls on events do no harm.
    bool spins_for_second_thread = false;
};

const Quirks& quirks();

}  // namespace divvy::gate
