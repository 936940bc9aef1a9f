// Putting file rules into force with Linux's Landlock.
#pragma once

#include "host/sandbox/file_rules.h"
#include "host/system/descriptor.h"

namespace divvy {

// The first ABI that has each.
namespace landlock {
inline constexpr int with_renames = 2;
inline constexpr int with_truncation = 3;
inline constexpr int with_signals = 6;
inline constexpr int with_sockets = 9;
}  // namespace landlock

// 0 where the kernel has none, or it is switched off.
int landlock_abi();

// Restricts the calling thread and all that it starts. They can trace only each other, and from
// ABI 6 on signal only each other. On failure errno says why.
bool enter_landlock(const FileRules& rules);

}  // namespace divvy
