// What `divvycmd explain` prints.
#pragma once

#include <string>
#include <vector>

#include "model/plan/explanation.h"
#include "view/style.h"

namespace divvy {

// Tasks of one app that wait for the same thing share a line.
Strings render_explanation(const Explanation& explanation, const Style& style);

// The GPUs and CPUs that it runs on or stays on.
std::string place_of(const TaskExplanation& task);

Strings render_task(const TaskExplanation& task, Time now, const Style& style);

}  // namespace divvy
