// Keeping each task's tally, and making its record for the history out of that.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/state/finished_task.h"
#include "state/rules/accounting.h"

namespace divvy {

// What one run has had of its device for a stretch of time.
struct RunUse {
    GpuPortion portion;           // for a GPU task
    std::optional<Seconds> busy;  // as its gate measured it, in time on the whole GPU
    std::optional<double> watts;  // of the whole card
};

// How a run stands among the others that compute on its device.
struct Company {
    int beside = 0;
    int batch = 1;
    bool is_mixed = false;
    double part = 1;
    Seconds batch_busy{};
};

// `uses` and the result go with `runs`, position by position.
std::vector<Company> companies_of(std::span<const Run> runs, std::span<const RunUse> uses);

void count_use(Tally& tally, const Placement& placement, const RunUse& use, const Company& company,
               Seconds time);

// Of two that were stored for one task at different times.
Tally later_of(const Tally& one, const Tally& other);

// For a task that has not yet given up its progress. `errors` is its stderr.
FinishedTask record_of(const Project& project, const Task& task, TaskOutcome outcome,
                       std::string_view errors, Time now);

}  // namespace divvy
