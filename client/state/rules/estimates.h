// How long a task will take and what it will use, and learning that from those that have run.
#pragma once

#include <span>
#include <string_view>

#include "model/config/gpu.h"
#include "model/state/project.h"

namespace divvy {

// After this, the memory that a task has come to use is taken for all that it needs.
inline constexpr Seconds time_to_grow{300};

// How fast a card is at an app's kind of arithmetic, for comparing it with others.
double rate_of(const Gpu& gpu, bool fp64);

// Operations a second for one task with its usual part of `gpu`. A card that the app has not run
// on is judged by its rate beside one that it has, or beside the best, which servers estimate for.
double speed_on(const Gpu& gpu, std::span<const Gpu> all, const AppVersion& version,
                const AppVersionStats* stats, bool fp64);

double speed_on_cpu(const AppVersion& version, const AppVersionStats* stats);

// Trusts the task's own pace more, the further it has come, or wholly if its app `is_exact`.
Seconds remaining_runtime(const Effort& effort, Seconds estimate, bool is_exact);

// The CPUs to keep for a task. For a GPU task that is what was measured, but no less than the user
// asks for.
double cpus_for(const AppVersion& version, const Usage& usage, const AppVersionStats* stats);

// From a task that has succeeded on `device`, which is a GPU's id or "CPU".
void learn_from(Project& project, const Task& task, std::string_view device);

// Says whether the figure moved. It ignores small changes, so that no CPU task comes and goes with
// them.
bool learn_cpu_use(AppVersionStats& stats, double cpus);

}  // namespace divvy
