// What a scheduler request says of its host, as plain values.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "divvy/sched/reading.h"

namespace divvy::sched {

// One physical GPU and the project's slice of it. What the driver did not give is absent.
struct Card {
    std::string type;
    int number = 0;
    std::string model;
    std::optional<int> units;
    std::optional<double> memory;
    std::optional<bool> fp64;
    double peak_flops = 0;
    bool opencl = false;
    bool cuda = false;

    double share = 0;  // of the whole GPU
    std::optional<int> slice_units;
    std::optional<double> slice_memory;
    std::optional<int> most_tasks;
    bool is_split = false;
    bool is_excluded = false;
    std::vector<std::string> excluded_apps;

    std::string label() const { return type + ' ' + std::to_string(number); }
};

// By the names of PlanClass::bounds. No bound applies to a figure that is absent.
using Figures = std::map<std::string, double>;

// Stock's one description of all of a vendor's GPUs.
struct Description {
    std::string type;
    std::string model;
    double peak_flops = 0;
    bool opencl = false;
    bool opencl_fp64 = false;
    double opencl_memory = 0;
    double cuda_memory = 0;
    Figures figures;
};

struct Host {
    int client_version = 0;  // 80204 is 8.2.4
    std::string os_version;
    std::string cpu_vendor;
    std::string cpu_model;
    std::string cpu_features;
    double cpu_flops = 0;
    std::vector<Description> descriptions;
    std::optional<std::vector<Card>> cards;  // absent for a stock client
};

Reading<Host> read_request(std::string_view bytes, const std::string& file);
Reading<Host> load_request(const std::string& path);

// From what lies between <divvy_gpus> and its end.
Reading<std::vector<Card>> read_cards(std::string_view content);

}  // namespace divvy::sched
