#include "gate/opencl/app_call.h"

#include "gate/opencl/streams.h"
#include "gate/pacing/process_pacer.h"

namespace divvy::gate {
namespace {

// Each side sets its own counter before it reads the other's, so at least one sees the other.
struct Callers {
    std::atomic<int> of_app = 0;
    std::atomic<bool> of_gate = false;
};

Callers& callers() {
    static constinit Callers only;
    return only;
}

}  // namespace

AppCall::AppCall() : is_counted_{quirks().is_thread_unsafe && !is_gates_thread()} {
    if (!is_counted_) return;
    ++callers().of_app;
    while (callers().of_gate) nap(shortest_nap);
}

AppCall::~AppCall() {
    if (is_counted_) --callers().of_app;
}

GateCall::GateCall() : is_exclusive_{quirks().is_thread_unsafe && is_gates_thread()} {
    if (!is_exclusive_) return;
    callers().of_gate = true;
    is_allowed_ = callers().of_app == 0;
}

GateCall::~GateCall() {
    if (is_exclusive_) callers().of_gate = false;
}

}  // namespace divvy::gate
