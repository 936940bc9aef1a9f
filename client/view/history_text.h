// What `divvycmd history` prints.
#pragma once

#include "model/state/gpu_history.h"
#include "view/style.h"

namespace divvy {

struct HistorySpan {
    Time start;  // a multiple of `history_period`
    Time end;
};

// At least `length`, as it begins with a whole period.
HistorySpan span_until(Time end, Seconds length);

// Each project once, the one that held the most first.
std::vector<ProjectUse> total_uses(const GpuHistory& history);

// A line of bars for each project, which fits `columns`.
Strings render_history(const GpuHistory& history, const HistorySpan& span, int columns,
                       const Style& style);

}  // namespace divvy
