// Running a kernel as a task would: under a keeper, in the sandbox and through the gate.
#pragma once

#include "doctor/trial.h"

namespace divvy {

// One for each API that the GPU has. None where there is no sandbox.
std::vector<SandboxTrial> try_sandbox(const Gpu& gpu);

}  // namespace divvy
