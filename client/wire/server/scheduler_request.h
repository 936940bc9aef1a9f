// Writing a request to a project's scheduler.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "model/config/config.h"
#include "model/config/gpu.h"
#include "model/plan/contact.h"
#include "model/plan/project_slice.h"
#include "model/state/state.h"

namespace divvy {

struct RequestFacts {
    const State& state;
    const Project& project;
    const Options& options;
    const Preferences& preferences;
    const Contact& contact;
    std::span<const Gpu> gpus;  // that this project may know of
    std::span<const ProjectSlice> slices;
    std::span<const Trickle> trickles;
    Bytes disk_used_by_project;
    Bytes disk_for_project;
    Traffic traffic;  // in the period of the quota
    std::string job_log;
    std::string opaque;                                             // the text of client_opaque.txt
    std::function<Seconds(const Project&, const Task&)> time_left;  // if the workload is wanted
    bool is_sandboxed = false;  // so it cannot use VirtualBox or containers
    Time now;
};

// Reports the finished tasks, up to <max_tasks_reported>, and lists every other one.
std::string write_scheduler_request(const RequestFacts& facts);

// For a project's <trickle_up_urls>.
std::string write_trickle_request(const Host& host, const Project& project,
                                  std::span<const Trickle> trickles);

}  // namespace divvy
