// Whether programs other than BOINC's keep the CPUs busy.
#pragma once

#include <map>
#include <optional>

#include "host/process/process_table.h"
#include "model/state/state.h"

namespace divvy {

class LoadWatch {
public:
    // To be called about once a second. A load counts until two samples in a row are below `limit`.
    bool exceeds(Share limit, const State& state);

private:
    Seconds take_time_in_containers(const State& state);

    std::optional<Seconds> sampled_at_;
    CpuTimes times_;
    Seconds own_time_{};
    std::map<TaskId, Seconds> container_times_;
    double load_ = 0;
    double load_before_ = 0;
};

}  // namespace divvy
