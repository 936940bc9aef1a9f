// The frame hooks that divvy-run has on this system.
#pragma once

#include <string_view>

#include "host/process/child_process.h"

namespace divvy {

std::string_view hooked_graphics_apis();

void add_frame_hooks(Environment& environment);

}  // namespace divvy
