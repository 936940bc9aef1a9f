// What the hooks of any API need to use the one pacer of their process.
#pragma once

#include "gate/pacing/pacer.h"

namespace divvy::gate {

// A driver may be built on another API that the gate also hooks. While a thread is in a driver on
// the pacer's behalf, it therefore has no pacer, except in a callback of the app's.
class InDriver {
public:
    explicit InDriver(bool is_inside = true);
    InDriver(const InDriver&) = delete;
    ~InDriver();

private:
    bool& flag_;
    bool was_inside_;
};

// Whether the calling thread is the one that the gate has started.
bool is_gates_thread();

// To be called after a launch. Exit handlers run in reverse, so the gate's then comes before those
// that the driver has set by now.
void close_pacer_at_exit();

}  // namespace divvy::gate
