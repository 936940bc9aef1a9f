// Which of the running tasks has a hung kernel.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "model/plan/world.h"

namespace divvy {

// What a task's gate shows. The time is on the monotonic clock.
struct KernelSample {
    const Run* run = nullptr;
    Seconds executing_since{};
    bool is_stopped = false;  // one of its processes is
};

class HangFinder {
public:
    struct Hang {
        TaskId task;
        Seconds limit{};  // that its kernel has passed
    };

    // To be called about once a second, with the tasks that have a kernel running. Names at most
    // one task on each GPU, as the others may only be queued behind it.
    std::vector<Hang> find(std::span<const KernelSample> samples, const World& world, Seconds now);

private:
    // No kernel of the task counts as executing before this.
    std::map<TaskId, Seconds> excused_until_;
    Seconds looked_at_{};
};

}  // namespace divvy
