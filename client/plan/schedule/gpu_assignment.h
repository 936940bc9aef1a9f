// What a task's seat on a GPU holds it to: its mechanism, its budget of time and its cycle.
#pragma once

#include <vector>

#include "plan/schedule/slice_layout.h"

namespace divvy {

// For a task that is placed in these bays, one on each of its GPUs. Its time is yet to be budgeted.
GpuAssignment assignment_in(const RunnableTask& runnable, const std::vector<int>& slice_ids,
                            const Layout& layout, const Workload& load, const World& world);

// Units, what confines a process to them, and whether it has the gate are fixed when it starts.
// This gives the seat what its process `held`, and says whether that differs from what it had.
bool keep_as_started(GpuAssignment& assignment, const GpuAssignment& held, const Gpu& gpu);

// Divides a slice's share between all the seats in it.
void budget_time(const std::vector<GpuAssignment*>& assignments, Share share, const Gpu& gpu);

}  // namespace divvy
