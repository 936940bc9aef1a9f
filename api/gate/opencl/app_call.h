// Keeps the gate's own thread out of a driver that is not thread-safe while the app is in it.
#pragma once

namespace divvy::gate {

// Around a call of the app's on a queue. It waits for the gate's thread to leave the driver.
class AppCall {
public:
    AppCall();
    AppCall(const AppCall&) = delete;
    ~AppCall();

private:
    bool is_counted_;
};

// Around a call of the gate's on a queue, which may be made only if this is true. The app's call
// may be a wait without end, so the gate's thread never waits for it.
class GateCall {
public:
    GateCall();
    GateCall(const GateCall&) = delete;
    ~GateCall();

    explicit operator bool() const { return is_allowed_; }

private:
    bool is_exclusive_;
    bool is_allowed_ = true;
};

}  // namespace divvy::gate
