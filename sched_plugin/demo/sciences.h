// The demo's three sciences as their projects see them. Each checks an app's numbers on the CPU, by
// another method than the app's. The apps' sources in api/examples define the problems.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace demo {

struct Science {
    std::string_view title;  // the project's name
    std::string_view app;
    bool needs_fp64 = false;
    int work_groups = 0;  // in a launch
    double tolerance = 0;
    std::vector<double> (*answer)(int round) = nullptr;
};

std::span<const Science> sciences();

// Whether `output` has exactly the rounds from `first` on, each within the science's tolerance.
bool is_valid(const Science& science, std::string_view output, int first, int count);

}  // namespace demo
