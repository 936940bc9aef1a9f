// Finding the computer's OpenCL devices without letting a driver into the client's process.
#pragma once

#include <vector>

#include "daemon/log.h"
#include "model/gpu.h"

namespace divvy {

// A device whose probe crashes or hangs is kept with what was learned of it, and the rest are
// probed by a fresh process.
std::vector<OpenClDevice> detect_devices(Log& log);

}  // namespace divvy
