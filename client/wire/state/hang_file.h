// divvy_hangs.xml: the hung kernels that are remembered across a restart.
#pragma once

#include <string>
#include <vector>

#include "model/base/result.h"
#include "model/state/hangs.h"
#include "wire/state/stored_error.h"

namespace divvy {

inline constexpr const char* hang_file = "divvy_hangs.xml";

// Fails on a later format.
tl::expected<std::vector<HangRecord>, StoredError> read_hangs(std::string text);
std::string write_hangs(const std::vector<HangRecord>& records);

}  // namespace divvy
