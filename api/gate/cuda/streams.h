// CUDA's streams as the pacer's, and when the gate may put an event of its own in one.
#pragma once

#include "gate/cuda/hook.h"

namespace divvy::gate::cuda {

// In the calling thread's current context.
Stream stream_of(Handle stream);

// False for a stream that is only being captured into a graph.
bool executes(Handle stream);

// The driver's watchdog fired, or the GPU or the MPS server has gone. Faults of the app's own
// making, such as a bad address, are not among these.
bool is_loss(Status status);
WorkState state_of(Status status);

// While any thread captures a graph, a query from a thread in the default mode would spoil it.
class RelaxedCapture {
public:
    RelaxedCapture() { driver().exchange_capture_mode(&mode_); }
    RelaxedCapture(const RelaxedCapture&) = delete;
    ~RelaxedCapture() { driver().exchange_capture_mode(&mode_); }

private:
    int mode_ = 2;
};

// Any stream may join a capture at any moment. So while one is open, a stream gets the gate's
// events only from a thread that is itself making a call on it, which this object says.
class UsingStream {
public:
    explicit UsingStream(const Stream& stream);
    UsingStream(const UsingStream&) = delete;
    ~UsingStream();

private:
    const void*& used_;
};

}  // namespace divvy::gate::cuda
