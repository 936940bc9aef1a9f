// Reading the cards that a BOINC client has recorded in its data directory.
#pragma once

#include <string>
#include <vector>

#include "model/base/result.h"
#include "model/config/gpu.h"

namespace divvy {

inline constexpr const char* coproc_info_file = "coproc_info.xml";

// That file lists each card.
Result<std::vector<Device>> read_coproc_info(std::string text);

// The state file has only the best card of each vendor, and a count.
Result<std::vector<Device>> read_coprocs_of_state(std::string text, const std::string& file);

}  // namespace divvy
