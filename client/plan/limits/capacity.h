// How much of the computer tasks may use.
#pragma once

#include "model/plan/world.h"

namespace divvy {

int usable_cpus(const World& world);

// The part of the time in which CPU tasks may run.
Share cpu_duty(const World& world);

// What GPU tasks need of the CPUs.
struct Feed {
    double cpus = 0;
    int cores = 0;  // that they get to themselves under <pin_cpus>

    void add(double task_cpus, const Topology& topology, int tasks = 1);
};

// The cores that one GPU task is pinned to.
int cores_for(double task_cpus, const Topology& topology);

int cpus_left_by(const Feed& feed, const World& world);

// For all tasks together. A task that passes the larger limit alone is aborted.
Bytes memory_for_tasks(const World& world);
Bytes most_memory_for_tasks(const Host& host, const Preferences& preferences);

// For all projects together, by the tightest of the preferences.
Bytes disk_for_projects(const State& state, const Preferences& preferences);

// For one that has `used` so far: that, and an equal part of what is left. So a project that needs
// much gets more with each request, while some always stays for the others.
Bytes disk_for_project(Bytes used, const State& state, const Preferences& preferences);

}  // namespace divvy
