#include "host/process/commands.h"

namespace divvy {

// Containers need WSL there, which Divvy does not use, and VirtualBox is found in the registry.
std::optional<std::string> output_of(const std::vector<std::string>& /*command*/) {
    return std::nullopt;
}

}  // namespace divvy
