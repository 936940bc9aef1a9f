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

// The part of each period for which a task runs if it has to be stopped and continued from outside.
struct Cycle {
    Share offset;
    Share length;

    friend bool operator==(const Cycle&, const Cycle&) = default;
};

struct GpuSeat {
    std::string gpu_id;
    Lane lane;
    Share time;   // the lane's budget
    Share usage;  // what the task counts for when the slice is filled
    Time turn_began;
    EnforceWith mechanism = EnforceWith::time_gate;  // that keeps it to its units
    std::optional<Cycle> cycle;                      // for when no hook reports in

    friend bool operator==(const GpuSeat&, const GpuSeat&) = default;
};

struct Placement {
    TaskId task;
    std::optional<GpuSeat> seat;  // absent for a CPU task
    bool leaving = false;         // it runs only to its next checkpoint

    friend bool operator==(const Placement&, const Placement&) = default;
};

// How tasks make way for the desktop.
struct Manners {
    bool one_at_a_time = false;
    bool follow_frames = false;
    bool watch_for_slowdown = false;
    Seconds longest_backlog{};  // 0 for no bound
    Seconds frame_period{};     // to which a hooked renderer is held, or 0
};

struct GpuPlan {
    std::string gpu_id;
    Sharing sharing = Sharing::turns;  // never `automatic`
    Slice boinc_part;
    std::vector<Slice> slices;
    EnforceWith mechanism = EnforceWith::time_gate;  // never `automatic`
    Manners manners;
    std::string shrunk_because;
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
