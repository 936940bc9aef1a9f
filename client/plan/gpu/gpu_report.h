// Putting a GPU's plan into the form that users are shown.
#pragma once

#include "model/plan/gpu_report.h"
#include "model/plan/world.h"

namespace divvy {

// What the card is, without any plan.
GpuReport describe_gpu(const Gpu& gpu);

// With its settings and slices. Tasks and measurements are for the caller to add.
GpuReport describe_gpu(const Gpu& gpu, const Plan& plan, const World& world);

}  // namespace divvy
