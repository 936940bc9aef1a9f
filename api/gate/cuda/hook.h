// What the parts of the gate's CUDA side share.
#pragma once

#include "gate/cuda/driver.h"
#include "gate/pacing/pacer.h"

namespace divvy::gate::cuda {

// The real driver, which the first call loads.
void* driver_library();
const Driver& driver();

void* stand_in_for(const char* name, void* found);

using Call = FunctionRef<Status()>;

// The handle that names the calling thread's own default stream in any call.
Handle per_thread_stream();

// Makes the call once the pacer lets it, unless the stream is only being captured into a graph.
// It `blocks` if it returns only when the stream's work has ended.
Status launch(Handle stream, Kind kind, Call enqueue, bool blocks = false);
bool may_cut_copy(Address to, Address from, std::size_t size);

// Each sleeps through most of the wait, and then makes the call.
Status wait_for_stream(Handle stream, Call wait);
Status wait_for_event(Handle event, Call wait);
Status wait_for_context(Handle context, Call wait);
// For a call that first waits for the stream's work, and then adds to it.
void sleep_through_stream(Handle stream);

Status record_event(Handle event, Handle stream, Call record);
Status begin_capture(Call begin);
Status end_capture(Handle stream, Call end);
Status end_stream(Handle stream, Call end);
// For a call after which the gate's events and proofs may no longer be valid.
Status end_context(Call end);

// Calls cuInit as the task's mechanism needs it.
Status initialise(Call init);
// The green context in place of the primary one, where the task is to have one.
Handle confined(Handle context);
// A green context refuses work in a thread's own stream, so such a launch ends the confinement.
void leave_green_context_for(Handle stream);
// Measures on which GPU and how many SMs the current context runs, if it is not the last one seen.
void prove_confinement(Pacer& pacer, Handle context);
void forget_proofs();

// A time between two of the app's events leaves out what the gate held back between them.
void note_held_time(Handle event, Nanoseconds held_total);
float without_gate_waits(float milliseconds, Handle start, Handle end);

}  // namespace divvy::gate::cuda
