// The step into the sandbox, which an app's first process takes before it runs the program.
#pragma once

#include <optional>

#include "host/sandbox/file_rules.h"
#include "host/system/descriptor.h"

namespace divvy {

// Gives the descriptor for `answer_call`, which may be null. On failure errno says why, and the
// app must not be run.
std::optional<Descriptor> enter_sandbox(const FileRules& rules);

}  // namespace divvy
