// Writing a request to a project's scheduler.
#pragma once

#include <span>
#include <string>

#include "model/config.h"
#include "model/contact.h"
#include "model/gpu.h"
#include "model/state.h"

namespace divvy {

struct RequestFacts {
    const State& state;
    const Project& project;
    const Preferences& preferences;
    const Contact& contact;
    std::span<const Gpu> gpus;  // that this project may know of
    std::span<const Trickle> trickles;
    int usable_cpus = 1;
    Bytes disk_used;  // by all projects
    Bytes disk_used_by_project;
};

// Reports every finished task and lists every other one.
std::string write_scheduler_request(const RequestFacts& facts);

}  // namespace divvy
