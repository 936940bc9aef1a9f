// How BOINC gives way to the desktop.
#pragma once

#include <span>
#include <string>

#include "model/plan/world.h"

namespace divvy {

// Longer than this, a wait for the screen can be felt.
inline constexpr Seconds noticeable_wait{0.020};

// The tightest of the limits that the desktop and the sensors call for now. One of theirs that
// suspends the tasks is not among them.
Shrinkage shrinkage_of(const Gpu& gpu, const GpuSettings& settings, const World& world);

// Whether all input is visible, and there is neither input nor a renderer to give way to.
bool is_known_idle(const Gpu& gpu, const GpuSettings& settings, const World& world);

// Whether the reserve may be used while the computer is idle: only the default one may, and only if
// `mechanism` enforces it in time.
bool reserve_may_lapse(const Gpu& gpu, const GpuSettings& settings, EnforceWith mechanism);

// Whether renderers without a hook are detected by the slowdown of the tasks' kernels, as their use
// of the GPU cannot be seen.
bool goes_by_slowdown(const Gpu& gpu, const GpuSettings& settings, const World& world);

// The tasks on a GPU, as far as they bear on the desktop.
struct GpuTasks {
    bool are_on_own_units = false;  // each has proved that it leaves the other units free
    bool run_side_by_side = false;  // two have work on the same units at once
};

GpuTasks tasks_on(const GpuPlan& gpu, std::span<const Placement> placements,
                  std::span<const Run> runs);

DesktopYield desktop_yield_on(const Gpu& gpu, const GpuSettings& settings, const World& world,
                              GpuTasks tasks = {});

// Whether the settings make anything depend on what the desktop does.
bool heeds_desktop(const Gpu& gpu, const GpuSettings& settings);

// BOINC's next share of the GPU, given that kernels took `taken` which alone need `fastest`.
Share next_allowance(Share allowance, Seconds taken, Seconds fastest);

}  // namespace divvy
