// What should run where, and what runs now.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/policy.h"
#include "model/task.h"
#include "model/units.h"
#include "model/wait.h"

namespace divvy {

// A part of one GPU: some units, for some of the time. Slices with the same units take exclusive
// slots of time on them.
struct Slice {
    std::string owner;  // a project's URL, or empty where all projects use the slice
    Share share;        // of the whole GPU
    UnitRange units;
    Share time;
};

// Tasks in one lane run side by side on one budget of time. Two lanes never compute on one unit
// at the same moment.
struct Lane {
    std::string slice_owner;
    std::string app;  // empty where apps may mix
    UnitRange units;

    friend auto operator<=>(const Lane&, const Lane&) = default;
};

struct GpuSeat {
    std::string gpu_id;
    Lane lane;
    Share time;   // the lane's budget
    Share usage;  // what the task counts for when the slice is filled
    Time turn_began;

    friend bool operator==(const GpuSeat&, const GpuSeat&) = default;
};

struct Placement {
    TaskId task;
    std::optional<GpuSeat> seat;  // absent for a CPU task
    bool leaving = false;         // it runs only to its next checkpoint

    friend bool operator==(const Placement&, const Placement&) = default;
};

struct GpuPlan {
    std::string gpu_id;
    Sharing sharing = Sharing::turns;  // never `automatic`
    Slice boinc_part;
    std::vector<Slice> slices;
};

struct Plan {
    std::vector<GpuPlan> gpus;
    std::vector<Placement> placements;
    std::map<TaskId, Wait> waiting;
    Time valid_until = never;
};

enum class RunPhase { running, suspended, stopping };

// A task that has a process.
struct Run {
    Placement placement;
    RunPhase phase = RunPhase::running;
};

}  // namespace divvy
