// Processes of a task whose keeper was killed. They are known by a variable that only the task's
// descendants can have inherited.
#pragma once

#include <span>

#include "host/system/files.h"

namespace divvy {

// NAME=VALUE. No other folder on this computer has the same, even in a container.
std::string mark_of_slot(const Path& slot);

// Kills the processes that carry these slots' marks. The slots must have no keeper.
void kill_strays(std::span<const Path> slots);

}  // namespace divvy
