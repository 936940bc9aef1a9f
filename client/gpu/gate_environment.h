// The environment that loads the gate into a process and confines it to its units.
#pragma once

#include "host/process/child_process.h"
#include "model/config/gpu.h"
#include "model/plan/plan.h"

namespace divvy {

Environment gate_environment(const Gpu& gpu, const GpuAssignment& assignment);

}  // namespace divvy
