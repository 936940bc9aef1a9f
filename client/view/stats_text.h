// What `divvycmd stats` prints.
#pragma once

#include "model/state/work_stats.h"
#include "view/style.h"

namespace divvy {

// "23% more, give or take 6", "too few tasks to tell"
std::string verdict_phrase(const Verdict& verdict);

Strings render_stats(const WorkStats& stats, const Style& style);

}  // namespace divvy
