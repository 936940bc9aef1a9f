// GPU reports as JSON. The field names are a promise; docs/divvycmd.md lists them.
#pragma once

#include <string>
#include <vector>

#include "model/plan/gpu_report.h"

namespace divvy {

std::string gpus_as_json(const std::vector<GpuReport>& gpus);

}  // namespace divvy
