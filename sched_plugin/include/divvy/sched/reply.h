// Divvy's part of a scheduler reply.
#pragma once

#include <string>
#include <string_view>

#include "divvy/sched/decision.h"

namespace divvy::sched {

// Lines for inside the <app_version>, whose <flops> must be scaled by the grant's share.
std::string needs_xml(const Grant& grant);

// The content of a <message>, with its text escaped.
std::string refusal_xml(std::string_view plan_class, const Refusal& refusal);

}  // namespace divvy::sched
