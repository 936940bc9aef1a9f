// How much of the disk each project takes.
#pragma once

#include "daemon/core/context.h"

namespace divvy {

// Walks the projects' folders and the slots.
void measure_disk(Context& context);

}  // namespace divvy
