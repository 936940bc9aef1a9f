// Everything that the client keeps between runs.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/config/mode.h"
#include "model/config/network.h"
#include "model/state/account_manager.h"
#include "model/state/gpu_history.h"
#include "model/state/hangs.h"
#include "model/state/host.h"
#include "model/state/project.h"
#include "model/state/retries.h"

namespace divvy {

// Of recent time, the part in which the client ran, and of that the parts in which it could
// compute.
struct Uptime {
    struct Durations {
        Seconds on{};
        Seconds computing{};
        Seconds gpu_computing{};
    };

    double on = 1;
    double computing = 1;
    double gpu_computing = 1;
    double networking = 1;  // while computing
    Time as_of;
    Time first_start;
    Durations total;
    Durations session;
    Seconds previous_session{};
    std::string unknown;
};

// Running averages of BOINC's part of a device: what it had, and what its standing settings and
// hours gave it.
struct UsualPart {
    double present = 0;
    double scheduled = 0;
    Seconds observed{};
};

// What is left of a task for an hour after the server has acknowledged it.
struct ReportedTask {
    TaskId id;
    std::string app;
    int exit_status = 0;
    Seconds elapsed{};
    Seconds cpu_time{};
    Time completed;
    Time reported;
};

enum class Among { all, those_in_use, those_with_work };

struct State {
    Host host;
    Uptime uptime;
    std::vector<Project> projects;
    ModeSetting run_mode;
    ModeSetting gpu_mode;
    ModeSetting network_mode;
    std::string venue;  // that an account manager, or the preferences' project, last gave
    Proxy proxy;        // as set through a manager
    Bandwidth bandwidth;
    std::string unknown;

    // These have files of their own.
    std::vector<HangRecord> hangs;
    Retries retries;
    TrafficHistory traffic;
    AccountManager account_manager;
    std::vector<GpuHistory> gpu_history;
    std::map<std::string, UsualPart, std::less<>> usual_parts;  // by GPU id, or "CPU"

    // These are not stored.
    Bytes disk_used;
    std::string disk_fault;     // why nothing can be stored just now, if so
    bool is_disk_full = false;  // that is the fault, so what makes room goes on
    Time started;
    std::deque<ReportedTask> reported_tasks;
    std::set<std::string> recovering_gpus;    // that have yet to pass a probe since a hang
    std::set<std::string> unmasked_gpus;      // on which a task's cu_mask has failed its proof
    std::map<std::string, Time> struck_gpus;  // when a task last hung on each, or lost it
    std::optional<Time> first_task_start;
    bool has_finished_task = false;

    // Each of these gives null if there is none.
    const Project* project(std::string_view url) const;
    Project* project(std::string_view url);
    const Task* task(const TaskId& id) const;
    Task* task(const TaskId& id);

    // The project's part of the resource shares of itself and those others.
    double part_of_shares(const Project& project, Among others) const;

    std::size_t task_count() const;
    std::set<int> slots_taken() const;
};

}  // namespace divvy
