// How BOINC gives way to the desktop.
#pragma once

#include <string>

#include "model/desktop.h"
#include "model/plan.h"

namespace divvy {

// Longer than this, a wait for the screen can be felt.
inline constexpr Seconds noticeable_wait{0.020};

struct Shrinkage {
    Share limit = Share::whole();
    std::string reason;
};

// The tightest of the limits that apply for now.
Shrinkage shrinkage_of(const Gpu& gpu, const GpuSettings& settings, const Desktop& desktop);

Manners manners_on(const Gpu& gpu, const GpuSettings& settings, const Desktop& desktop);

// Whether the settings make anything depend on what the desktop does.
bool heeds_desktop(const Gpu& gpu, const GpuSettings& settings);

// What to leave to BOINC next, given that kernels took `taken` that need only `fastest`.
Share next_allowance(Share allowance, Seconds taken, Seconds fastest);

}  // namespace divvy
