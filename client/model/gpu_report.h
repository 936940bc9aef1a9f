// One GPU as the user is shown it: what was asked, what was measured, and what enforces it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/units.h"

namespace divvy {

// The mechanisms that have proved themselves in a task's processes.
struct Enforcement {
    bool sub_device = false;
    bool time_gate = false;

    // "sub_device", "time_gate" or "none". A slice that is also trimmed in time is named for its
    // mechanism in space.
    std::string name() const {
        if (sub_device) return "sub_device";
        return time_gate ? "time_gate" : "none";
    }
};

struct TaskReport {
    std::string name;
    std::string project_url;
    std::string project_name;
    std::string app;
    int pid = 0;
    UnitRange units;  // that it was started on
    double fraction_done = 0;
    bool leaving = false;
    Enforcement enforcement;
};

struct SliceReport {
    std::string project_url;  // empty where all projects use the slice
    std::string project_name;
    UnitRange units;
    Share time;
    Share asked;    // the user's figure
    Share planned;  // after scaling to BOINC's part, and lending
    std::optional<Share> measured;
    std::vector<TaskReport> tasks;

    // The weakest among its tasks.
    Enforcement enforcement() const {
        Enforcement all{!tasks.empty(), !tasks.empty()};
        for (const TaskReport& task : tasks) {
            all.sub_device = all.sub_device && task.enforcement.sub_device;
            all.time_gate = all.time_gate && task.enforcement.time_gate;
        }
        return all;
    }
};

struct GpuReport {
    std::string id;
    std::string type;
    int number = 0;
    std::string name;
    bool is_posing = false;
    std::optional<int> units;
    std::optional<Bytes> memory;
    std::optional<bool> fp64;
    std::optional<bool> splits;
    std::string probe_failure;
    std::string unused_because;

    Share max_percent;
    int reserve_units = 0;
    std::string sharing;
    Share boinc_share;
    UnitRange boinc_units;
    std::vector<SliceReport> slices;
};

}  // namespace divvy
