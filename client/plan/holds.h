// The rules that hold a task back whatever the devices are doing.
#pragma once

#include <optional>

#include "plan/accounting.h"
#include "plan/world.h"

namespace divvy {

// By the user's modes and exclusive programs.
std::optional<Wait> hold_on_computing(const World& world);
std::optional<Wait> hold_on_gpus(const World& world);

// On all tasks of one app version.
std::optional<Wait> hold_on(const Project& project, const AppVersion& version, const World& world);

// On this task alone.
std::optional<Wait> hold_on(const Project& project, const Task& task, Time now);

Activity activity_in(const World& world);

// When one of the holds on computing next ends or begins by the clock.
Time next_change_of_holds(const World& world);

}  // namespace divvy
