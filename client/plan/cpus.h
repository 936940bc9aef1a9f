// Filling the CPUs that GPU tasks leave free.
#pragma once

#include <span>

#include "plan/candidates.h"

namespace divvy {

// Places CPU tasks beside the GPU tasks that `plan` already holds.
void plan_cpus(std::span<const Candidate> candidates, const World& world, Plan& plan);

}  // namespace divvy
