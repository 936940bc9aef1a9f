// Filling one GPU's slices with tasks.
#pragma once

#include <vector>

#include "plan/candidates.h"

namespace divvy {

// Adds the GPU's slices and placements to `plan`, and a reason for each task of its type that it
// cannot take. Placed tasks are removed from `candidates`.
void plan_gpu(const Gpu& gpu, std::vector<Candidate>& candidates, const World& world, Plan& plan);

}  // namespace divvy
