// The limits that hold across all devices: tasks of one app, tasks of one project, and memory.
#pragma once

#include <optional>
#include <vector>

#include "plan/schedule/run_list.h"

namespace divvy {

class ConcurrencyLimits {
public:
    ConcurrencyLimits(const Workload& load, const World& world);

    std::optional<Wait> refusal(const RunnableTask& runnable) const;
    bool has_memory_for(const RunnableTask& runnable) const {
        return memory_ + runnable.memory <= limit_;
    }

    void add(const RunnableTask& runnable);
    void add_memory_of(const RunnableTask& runnable) { memory_ += runnable.memory; }

private:
    const Workload* load_;
    const State* state_;
    Bytes limit_;
    Bytes memory_;
    std::vector<int> by_app_;
    std::vector<int> by_project_;
};

}  // namespace divvy
