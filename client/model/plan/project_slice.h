// What one project has of one GPU, as its server is told.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/base/units.h"
#include "model/config/gpu.h"

namespace divvy {

struct ProjectSlice {
    const Gpu* gpu = nullptr;
    Share share;  // of the whole GPU, while the project's tasks run
    std::optional<int> units;
    std::optional<Bytes> memory;  // for its tasks together
    std::optional<int> max_tasks;
    bool is_split = false;
    bool is_excluded = false;  // or not in use at all
    std::vector<std::string> excluded_apps;
};

}  // namespace divvy
