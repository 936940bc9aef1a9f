// The limits that apply across all devices: <max_concurrent>, <project_max_concurrent> and RAM.
#pragma once

#include <optional>
#include <vector>

#include "plan/schedule/run_list.h"

namespace divvy {

class ConcurrencyLimits {
public:
    ConcurrencyLimits(const Workload& load, const World& world);

    std::optional<Wait> refusal(const RunnableTask& job) const;
    bool has_memory_for(const RunnableTask& job) const { return memory_ + job.memory <= limit_; }

    Bytes memory_left() const { return limit_ - memory_; }

    void add(const RunnableTask& job);
    void add_memory_of(const RunnableTask& job) { memory_ += job.memory; }

private:
    const Workload* load_;
    const State* state_;
    Bytes limit_;
    Bytes memory_;
    std::vector<int> by_app_;
    std::vector<int> by_project_;
};

}  // namespace divvy
