// Why each task runs or waits and why each project is or is not asked for work, as the user is
// shown it.
#pragma once

#include <string>
#include <vector>

#include "model/base/units.h"

namespace divvy {

struct TaskExplanation {
    std::string name;
    std::string project_url;
    std::string project_name;
    std::string app;
    std::string state;  // "running", "waiting" or "done"
    std::string code;
    std::string reason;
    std::vector<std::string> gpus;  // that it runs on or stays on, as in "ATI 0"
    std::vector<int> cpus;          // that it is pinned to
    Seconds remaining{};
    Seconds wall{};      // for which it has run
    Seconds weighted{};  // the same, as its project counts it
    Time deadline;
    bool is_at_risk = false;
};

struct FetchExplanation {
    std::string resource;
    bool is_asked = false;
    Seconds duration{};
    double instances = 0;
    std::string code;
    std::string reason;
};

struct ProjectExplanation {
    std::string url;
    std::string name;
    Share due;     // by resource share
    Share recent;  // its part of the recent estimated credit
    std::vector<FetchExplanation> resources;
};

struct Explanation {
    std::vector<TaskExplanation> tasks;
    std::vector<ProjectExplanation> projects;
};

}  // namespace divvy
