// The tasks that could run now, and the rules that hold a task back whatever else is running.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/world.h"

namespace divvy {

// A task with everything that planning asks about it.
struct Candidate {
    const Project* project = nullptr;
    const Task* task = nullptr;
    const AppVersion* version = nullptr;
    const Run* run = nullptr;  // null unless it has a process
    std::string gpu_id;        // the only GPU to consider, once that is decided

    TaskId id() const { return project->id_of(*task); }
    bool is_in(RunPhase phase) const { return run != nullptr && run->phase == phase; }

    // Tells applications apart: two projects may give theirs the same name.
    std::string app_key() const { return project->url + version->app_name; }
};

// Records why each task with work left is held back, and returns the others: those that run,
// then those that have begun, then by deadline and arrival.
std::vector<Candidate> gather_candidates(const World& world, Plan& plan);

// Why work of this app can never run on `gpu`.
std::optional<Wait> obstacle(const Project& project, const AppVersion& version, const Gpu& gpu,
                             const Config& config);

// How many CPUs tasks may use.
int usable_cpus(const World& world);

}  // namespace divvy
