// What should run where, and what runs now.
#pragma once

#include <algorithm>
#include <compare>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "model/base/units.h"
#include "model/config/policy.h"
#include "model/plan/wait.h"
#include "model/state/retries.h"
#include "model/state/task.h"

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

struct GpuAssignment {
    std::string gpu_id;
    Lane lane;
    Share time;   // the lane's budget
    Share usage;  // what the task counts for when the slice is filled
    EnforceWith mechanism = EnforceWith::time_gate;  // that keeps it to its units
    std::optional<Cycle> cycle;                      // for when no hook reports in
    std::vector<std::string> other_gpu_ids;          // of a task that takes several, each whole
    Fallback fallback = Fallback::none;
    bool loads_gate = true;
    bool guesses_memory = false;  // its app's video memory is not known, and it may not fit
    int tuned_count = 0;          // the tasks that <gpu_usage>auto runs at once, where that is set
    bool is_count_settled = false;

    bool is_on(const std::string& id) const {
        return id == gpu_id || std::ranges::count(other_gpu_ids, id) > 0;
    }
    bool is_in_cycle() const { return cycle && mechanism == EnforceWith::suspend_cycle; }
    Share usage_in_all() const { return usage + Share::ratio(std::ssize(other_gpu_ids), 1); }
    std::vector<std::string> gpu_ids() const {
        std::vector<std::string> ids{gpu_id};
        ids.insert(ids.end(), other_gpu_ids.begin(), other_gpu_ids.end());
        return ids;
    }

    friend bool operator==(const GpuAssignment&, const GpuAssignment&) = default;
};

// How near a task is to missing its deadline.
enum class Pressure : char {
    none,
    at_risk,   // it would, at its project's share
    pressing,  // it cannot wait for a turn to end
    critical,  // nor for the tasks that are due before it
};

struct Placement {
    TaskId task;
    std::optional<GpuAssignment> assignment;  // absent for a CPU task
    bool leaving = false;                     // it runs only to its next checkpoint
    Time since;                               // when its turn began, or when it was suspended
    bool is_filler = false;  // it uses room that is too small for a task with a better claim
    Pressure pressure = Pressure::none;
    double cpu_count = 0;         // that it counts for
    bool is_squeezed = false;     // it has more threads than that
    Share duty = Share::whole();  // the part of the time in which a CPU task runs
    std::vector<int> cpus;        // that it is pinned to, if any

    friend bool operator==(const Placement&, const Placement&) = default;
};

// How tasks make way for the desktop.
struct DesktopYield {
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
    DesktopYield yield;
    std::string shrunk_because;
    std::string shrunk_for;  // a program's name, which only callers with the password are told
    bool reserve_may_lapse = false;   // it is the default one, and is kept in time
    bool reserve_has_lapsed = false;  // as the computer is known to be idle
};

// What BOINC has of a device that it has work for, and what its standing settings and hours give.
struct PartInForce {
    std::string device;  // a GPU's id, or "CPU"
    Share present;
    Share scheduled;
};

struct Plan {
    std::vector<GpuPlan> gpus;
    std::vector<PartInForce> parts;
    std::vector<Placement> placements;
    std::set<TaskId> paused;  // those that do not run but keep their processes
    // Why tasks that could run do not. All that have not begun wait for the same thing, so there is
    // one entry for each project's URL and position among its app versions.
    std::map<TaskId, Wait> waiting;
    std::map<std::pair<std::string, int>, Wait> waiting_by_version;
    // What the tasks that are chosen leave, whether or not they can start at once.
    double idle_cpus = 0;
    Bytes idle_memory;
    Time valid_until = never;
};

enum class RunPhase { running, suspended, stopping };

// A task that has a process.
struct Run {
    Placement placement;
    RunPhase phase = RunPhase::running;
    bool is_confined = false;  // its slice in space has been proved

    friend bool operator==(const Run&, const Run&) = default;
};

}  // namespace divvy
