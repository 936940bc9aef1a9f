// Whether programs other than BOINC's keep the CPUs busy.
#pragma once

#include <optional>
#include <span>

#include "host/process/process_table.h"
#include "model/state/state.h"

namespace divvy {

class LoadWatch {
public:
    // To be called about once a second. A load counts until two samples in a row are below `limit`.
    bool exceeds(Share limit, const State& state, std::span<const TaskTree> trees);

private:
    std::optional<Seconds> sampled_at_;
    CpuTimes times_;
    ProcessTable::OwnTime own_;
    double load_ = 0;
    double load_before_ = 0;
};

}  // namespace divvy
