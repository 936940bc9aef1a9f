// The seccomp filter that closes what Landlock leaves open: changes of a file's mode, owner, dates
// and attributes, and before ABI 3 of its size.
#pragma once

#include <optional>

#include "host/system/descriptor.h"

namespace divvy {

// False where a container intercepts system calls itself, or where Yama forbids a process to read
// its children's memory.
bool can_hand_calls_to_keeper();

// Filters the calling thread and all that it starts. The calls that change a file wait for an
// answer on the descriptor. That is null where they cannot be handed over: truncation is then
// refused, and the others pass. On failure errno says why.
std::optional<Descriptor> filter_calls(bool guards_truncation);

}  // namespace divvy
