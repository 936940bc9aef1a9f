#include "host/computer/user_input.h"

namespace divvy {

// Windows has no device files. Its desktop session knows of all input.
Time UserInput::last_input(std::span<const std::string> /*ignored*/, Time /*now*/) {
    return {};
}

}  // namespace divvy
