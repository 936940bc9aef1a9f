// The unfinished tasks, grouped so that whatever holds for all tasks of an app version is worked
// out once. Projects, cards, apps and queues are named by their positions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/gpu/cards.h"
#include "state/rules/estimates.h"

namespace divvy {

// The tasks of one app version.
struct Queue {
    const AppVersion* version = nullptr;
    int project = 0;
    int app = 0;
    double cpus = 1;
    int cards_needed = 0;
    bool is_light = false;  // non-CPU-intensive
    bool needs_fp64 = false;
    bool is_exact = false;
    bool is_timed = false;  // one of its tasks has finished here
    double network_part =
        1;  // of the time for computing, in which it has the network that it needs
    bool takes_memory_bound =
        false;  // whatever is seen: a VM's memory is not all the host's to see
    std::optional<Wait> suspension;
    std::optional<Wait> obstacle;  // on every card
    std::optional<Wait> hold;      // on its tasks that do not run, but for one that is to be tried
    std::vector<Fit> fits;         // by card
    double speed = 1;              // the mean, where it can run
    double memory_part = 1;
    Bytes largest_seen;  // among those that have begun

    bool has_suspended_task = false;
    bool has_postponed_task = false;
    std::optional<bool> is_download_stalled;  // by the first task that is downloading

    bool uses_gpu() const { return cards_needed > 0; }
    bool may_run() const { return !suspension && !obstacle; }
};

// One task with work left.
struct Candidate {
    const Task* task = nullptr;
    const Run* run = nullptr;  // null unless it has a process
    Time deadline;
    Seconds remaining{};  // with its usual part of a device
    Bytes memory_bound;
    int queue = 0;
    Pressure pressure = Pressure::none;
    bool has_begun = false;
    bool is_due = false;    // it will run without the user's doing
    bool is_ready = false;  // it could run now

    bool is_in(RunPhase phase) const { return run != nullptr && run->phase == phase; }
};

struct Application {
    std::string name;
    std::string key;  // two projects may give theirs the same name
    std::optional<int> max_concurrent;
};

struct Workload {
    std::vector<Card> cards;
    std::vector<Application> apps;
    std::vector<Queue> queues;                       // one for each app version, project by project
    std::vector<int> first_queue;                    // by project, and then their end
    std::vector<std::vector<Candidate>> tasks;       // by project, in order of deadline and arrival
    std::vector<int> uploads;                        // by project: tasks that have files to send
    std::vector<std::vector<const Task*>> finished;  // by project: those that are to be reported
    Time valid_until = never;
};

Workload gather_workload(const World& world, Leeway leeway = Leeway::ample);

// A queue without tasks, and with no place among the apps.
Queue queue_for(int project, const AppVersion& version, std::span<const Card> cards,
                const World& world);

// The cards that a task which has begun stays on. Empty if it may go to any, which is also so
// where its own are gone or closed to it.
std::vector<int> own_cards(const Task& task, const Queue& queue, std::span<const Card> cards);

Seconds remaining_runtime(const Task& task, const Queue& queue, std::span<const Card> cards);

// What a task has come to use, once it has had the time to. Until then it is expected to be like
// the others of its app.
inline Bytes expected_memory(const Candidate& task, const Queue& queue) {
    const Bytes least = queue.takes_memory_bound ? task.memory_bound : Bytes{};
    if (task.has_begun) {
        const Progress& progress = *task.task->progress();
        if (progress.current.elapsed >= time_to_grow && progress.peak_memory > Bytes{}) {
            return std::max(progress.peak_memory, least);
        }
    }
    return std::max(
        {task.memory_bound.times(std::min(queue.memory_part, 100.0)), queue.largest_seen, least});
}

}  // namespace divvy
