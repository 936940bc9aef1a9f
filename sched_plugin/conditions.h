// A class's conditions on the host, its software and its drivers. They are BOINC's own, and the
// same for every client.
#pragma once

#include <optional>

#include "divvy/sched/decision.h"

namespace divvy::sched {

// `gpus` is null for a class that uses none.
std::optional<Refusal> unmet_condition(const PlanClass& plan_class, const Host& host,
                                       const Description* gpus);

// "is 5, below the <min_x> of 7", if the figure is out of bounds.
std::optional<std::string> breach(double figure, Bounds bounds, std::string_view name);

}  // namespace divvy::sched
