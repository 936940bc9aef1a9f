// What each of divvycmd's options sets, and which values it takes.
#pragma once

#include "cli/command_line.h"

namespace divvy {

// `value` is empty for a flag.
Result<> apply_option(Invocation& invocation, const OptionEntry& option, const std::string& value);

}  // namespace divvy
