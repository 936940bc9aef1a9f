// Coprocessor assignment: a task's lane, enforcement mechanism, time budget and suspend cycle.
#pragma once

#include <vector>

#include "plan/schedule/slice_layout.h"

namespace divvy {

// `slice_ids` has one slice on each of the task's GPUs. `budget_time` sets the time later.
GpuAssignment assignment_in(const RunnableTask& job, const std::vector<int>& slice_ids,
                            const Layout& layout, const Workload& load, const World& world);

// A process's units, mechanism and gate are fixed when it starts. This copies them from `held`, and
// returns whether that changed the assignment.
bool keep_as_started(GpuAssignment& assignment, const GpuAssignment& held, const Gpu& gpu);

// Divides a slice's share between the tasks that are assigned to it.
void budget_time(const std::vector<GpuAssignment*>& assignments, Share share, const Gpu& gpu);

}  // namespace divvy
