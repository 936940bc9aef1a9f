// divvy_hangs.xml: the hung kernels that are remembered across a restart.
#pragma once

#include <string>
#include <vector>

#include "model/hangs.h"
#include "model/result.h"

namespace divvy {

inline constexpr const char* hang_file = "divvy_hangs.xml";

// Fails on a later format.
Result<std::vector<HangRecord>> read_hangs(std::string text);
std::string write_hangs(const std::vector<HangRecord>& records);

}  // namespace divvy
