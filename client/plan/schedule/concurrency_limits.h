// The limits that hold across all devices: tasks of one app, tasks of one project, and memory.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "state/estimates.h"
#include "plan/schedule/run_list.h"

namespace divvy {

// What a task has come to use, once it has had the time to. Until then it is expected to be like
// the others of its app.
inline Bytes expected_memory(const Candidate& task, const Queue& queue) {
    if (task.has_begun) {
        const Progress& progress = *task.task->progress;
        if (progress.current.elapsed >= time_to_grow && progress.peak_memory > Bytes{}) {
            return progress.peak_memory;
        }
    }
    return std::max(task.memory_bound.times(std::min(queue.memory_part, 100.0)),
                    queue.largest_seen);
}

class Ledger {
public:
    Ledger(const Workload& load, const World& world);

    std::optional<Wait> refusal(const Entry& entry) const;
    bool has_memory_for(const Entry& entry) const { return memory_ + entry.memory <= limit_; }

    void add(const Entry& entry);
    void add_memory_of(const Entry& entry) { memory_ += entry.memory; }

private:
    const Workload* load_;
    const State* state_;
    Bytes limit_;
    Bytes memory_;
    std::vector<int> by_app_;
    std::vector<int> by_project_;
};

}  // namespace divvy
