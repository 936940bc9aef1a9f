// init_data.xml: what an app is told when it starts.
#pragma once

#include <span>
#include <string>

#include "model/config/config.h"
#include "model/config/gpu.h"
#include "model/state/state.h"

namespace divvy {

struct InitFacts {
    const State& state;
    const Project& project;
    const Task& task;  // with its progress, workunit and app version
    const Options& options;
    const Preferences& preferences;
    Proxy proxy;
    std::span<const Gpu> gpus;
    const Gpu* gpu = nullptr;
    Share gpu_usage;
    std::string data_dir;
    std::string project_dir;
    int shared_memory_key = -1;
    std::string shared_memory_name;  // on Windows
    int client_pid = 0;
};

std::string write_init_data(const InitFacts& facts);

}  // namespace divvy
