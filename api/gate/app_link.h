// What the gate offers to Divvy's API. Apps are linked once and then meet any later gate, so names
// and fields here are only ever added.
#pragma once

#include <cstddef>
#include <cstdint>

namespace divvy::gate {

struct AppView {
    std::int32_t units = 0;
    std::int32_t device_units = 0;
    double time = 1;
    double longest_launch = 0;  // in seconds, or 0 where the desktop sets no bound
    double held_total = 0;      // in seconds
};

}  // namespace divvy::gate

extern "C" {
// Fills the first `size` bytes of the view, unless the process is no task's.
bool divvy_gate_view(divvy::gate::AppView* view, std::size_t size);
void divvy_gate_yield();
}
