// A client's figures in Prometheus' text format. Their names, which docs/history.md lists, must not
// change.
#pragma once

#include <optional>
#include <string>

#include "model/state/work_stats.h"
#include "view/overview.h"

namespace divvy {

// `all_time` is absent if the history cannot be read.
std::string metrics_text(const Overview& overview, const std::optional<WorkStats>& all_time);

}  // namespace divvy
