// Running the commands of VirtualBox, Podman and Docker. Each blocks until its command has ended.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace divvy {

// The program is looked for in PATH. Absent if it is missing, fails or hangs.
std::optional<std::string> output_of(const std::vector<std::string>& command);

}  // namespace divvy
