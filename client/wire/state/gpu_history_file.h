// divvy_gpu_history.xml, which holds what <get_gpu_history> gives.
#pragma once

#include <string>
#include <vector>

#include "model/base/result.h"
#include "model/state/gpu_history.h"

namespace divvy {

inline constexpr const char* gpu_history_file = "divvy_gpu_history.xml";

Result<std::vector<GpuHistory>> read_gpu_history_file(std::string text);
std::string write_gpu_history_file(const std::vector<GpuHistory>& histories);

}  // namespace divvy
