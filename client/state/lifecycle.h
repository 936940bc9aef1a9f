// What ties tasks to their files: which are to be moved, what follows once they are, and which
// are no longer needed.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/state/state.h"
#include "state/effects.h"

namespace divvy {

// Comes before each plan.
struct Advance {};

// Moves on each task whose transfers are over, or that missed its deadline without starting.
Effects apply(State& state, Advance event, Time now);

// The CPUs that running GPU tasks have been seen to keep busy.
struct CpuUses {
    std::map<TaskId, double> by_task;
};
Effects apply(State& state, const CpuUses& event, Time now);

struct Transfer {
    std::string file_name;
    Direction direction = Direction::download;
};

// In the order of the tasks that wait for them, and then the files that belong to no task.
std::vector<Transfer> wanted_transfers(const Project& project);

// Forgets the workunits, superseded app versions and files that no task needs.
Effects collect_garbage(Project& project, Time now);

}  // namespace divvy
