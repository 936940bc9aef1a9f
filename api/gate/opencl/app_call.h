// Keeps the gate's own calls off a queue that another thread is using, in a driver that is not
// thread-safe. They come from the gate's thread, and from any of the app's that is being paced.
#pragma once

#include <CL/cl.h>

#include <span>

namespace divvy::gate {

// Around a call of the app's, but not the time for which it is held: threads that share a queue
// would keep each other from flushing it. It waits for the gate to leave the queues that it uses.
class AppCall {
public:
    explicit AppCall(cl_command_queue queue);
    // A wait for these events.
    explicit AppCall(std::span<const cl_event> events);
    // One that may start work in any queue.
    AppCall();
    AppCall(const AppCall&) = delete;
    ~AppCall();
};

// Around a call of the gate's on a queue, which may be made only if this is true. The app's call
// may be a wait without end, so the gate never waits for it.
class GateCall {
public:
    explicit GateCall(cl_command_queue queue);
    GateCall(const GateCall&) = delete;
    ~GateCall();

    explicit operator bool() const { return is_allowed_; }

private:
    bool is_allowed_ = true;
};

}  // namespace divvy::gate
