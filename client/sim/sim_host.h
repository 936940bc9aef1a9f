// The computer and projects with which a simulation begins, including how each app really behaves,
// which the planner is not told.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/base/result.h"
#include "model/config/config.h"
#include "model/plan/situation.h"
#include "model/state/state.h"
#include "sim/card_load.h"

namespace divvy {

// How the tasks of one app and plan class really behave. Times are for a task of the usual size,
// with its usual part of the fastest device.
struct SimApp {
    int project = 0;
    Build build;
    std::string resource;
    double operations = 0;  // by the server's estimate
    Bytes memory_bound;
    Bytes memory;
    std::optional<Bytes> gpu_memory;  // where that is not what the server states
    Seconds runtime{};
    // For a GPU app: how many tasks at once `runtime` is for, and what other numbers give.
    int usual_count = 1;
    LoadCurve load{{1, {}}};
    std::optional<Seconds> least_mixed;
    std::optional<Seconds> most_mixed;
    double spread = 0;
    std::optional<Seconds> checkpoint_interval;  // 0 for never
    Seconds time_allowed{};
    std::optional<double> credit;
    std::optional<double> cpu_use;
    bool needs_fp64 = false;
    bool is_sent = false;
};

struct SimHost {
    State state;
    Config config;
    Preferences preferences;
    std::vector<Gpu> gpus;

    Time start;
    std::vector<SimApp> sim_apps;
    std::vector<Event> events;
    std::map<std::string, Response> responses;  // by GPU id, or "CPU"
    bool measures_gpu_memory = false;
    std::vector<std::string> assumptions;

    // Null if the task has no app version.
    const SimApp* sim_app_of(const Project& project, const Task& task) const;
};

// Completes a host that has its state, settings and GPUs. The simulation begins at the last moment
// that the state knows of, with every transfer done.
Result<> make_sim_host(SimHost& sim, const Situation& situation);

// How many times as long a task takes on that GPU as on the fastest of its type.
double slowness_of(const Gpu& gpu, std::span<const Gpu> all, bool fp64);

// A task of that app, with its workunit.
std::pair<Workunit, Task> new_task(const SimApp& sim_app, const std::string& name, Time now);

}  // namespace divvy
