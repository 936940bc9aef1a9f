// The classes of a plan_class_spec.xml, as plain values.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "divvy/sched/reading.h"

namespace divvy::sched {

// As in the file, 0 sets no bound.
struct Bounds {
    double least = 0;
    double most = 0;
};

struct PlanClass {
    std::string name;
    std::string gpu_type;  // as clients name it, such as "ATI"
    std::string gpu_type_pattern;
    bool opencl = false;
    bool cuda = false;
    bool fp64 = false;

    double gpus = 1;  // below 0: as many tasks as the video memory holds
    double least_memory = 0;
    double memory_used = 0;
    Bounds peak_flops;
    double peak_flops_scale = 1;
    double projected_flops_scale = 1;
    double cpu_part = 0.1;

    int units_used = 0;
    int least_units = 0;
    int most_tasks = 0;

    // Conditions on the host, by their elements' names without "min_", "max_" or "_regex".
    std::map<std::string, Bounds> bounds;
    std::map<std::string, std::string> patterns;
    std::vector<std::string> cpu_features;
    // The elements that only the server's own code judges.
    std::vector<std::string> left_to_server;

    bool uses_gpu() const { return !gpu_type.empty() || !gpu_type_pattern.empty(); }
    double memory_of_task() const { return memory_used > 0 ? memory_used : least_memory; }
};

using Spec = std::vector<PlanClass>;

// `file` is for the messages.
Reading<Spec> read_spec(std::string_view bytes, const std::string& file);
Reading<Spec> load_spec(const std::string& path);

// The first of that name, or null.
const PlanClass* find_class(const Spec& spec, std::string_view name);

}  // namespace divvy::sched
