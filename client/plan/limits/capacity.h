// How much of the computer tasks may use.
#pragma once

#include "model/plan/world.h"

namespace divvy {

int usable_cpus(const World& world);

// The part of the time in which CPU tasks may run.
Share cpu_duty(const World& world);

// The CPUs that GPU tasks need to keep their GPUs fed.
struct FeederCpus {
    double cpus = 0;
    int cores = 0;  // that they get to themselves under <pin_cpus>

    void add(double task_cpus, const Topology& topology, int tasks = 1);
};

// The cores that one GPU task is pinned to.
int cores_for(double task_cpus, const Topology& topology);

int cpus_left_by(const FeederCpus& feed, const World& world);

// The RAM for all tasks together. A task that alone exceeds the larger limit is aborted.
Bytes memory_for_tasks(const World& world);
Bytes most_memory_for_tasks(const Host& host, const Preferences& preferences);

// The free disk space that nothing which Divvy downloads or copies may use.
Bytes disk_reserve(const Host& host, const Preferences& preferences);

// The disk space for all projects together, by the tightest of the preferences.
Bytes disk_for_projects(const State& state, const Preferences& preferences);

// What the project has `used`, plus an equal part of the free allowance. A project that needs much
// thus gets more with each request, while some always stays for the others.
Bytes disk_for_project(Bytes used, const State& state, const Preferences& preferences);

}  // namespace divvy
