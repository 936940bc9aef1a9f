// Making a state out of a damaged client_state.xml.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/state/state.h"

namespace divvy {

// Its whole records. Where it is damaged, those that the `earlier` file had in that place fill in;
// that may be damaged too, or empty. `attached` are the URLs of the account files, which tell
// whether a project's own record is among the lost.
State salvage_state(std::string_view damaged, std::string_view earlier,
                    std::span<const std::string> attached);

}  // namespace divvy
