// The rules that hold a task back whatever the devices are doing.
#pragma once

#include <optional>

#include "state/accounting.h"
#include "model/plan/world.h"

namespace divvy {

// By the user's modes, preferences and exclusive programs.
std::optional<Wait> hold_on_computing(const World& world);
std::optional<Wait> hold_on_gpus(const World& world);

// Whether each GPU without an <in_use_percent> is to be left alone for now.
bool gpus_yield_to_user(const World& world);

// The mode is not among these: with the network switched off, nothing at all is sent.
std::optional<Wait> hold_on_network(const World& world);

Holds holds_in(const World& world);

// For what the user has not just asked for.
bool may_use_network(const World& world);

// On all tasks of one app version.
std::optional<Wait> hold_on(const Project& project, const AppVersion& version, const World& world);

// On this task alone.
std::optional<Wait> hold_on(const Project& project, const Task& task, Time now);

Activity activity_in(const World& world);

// When one of the holds on computing next ends or begins by the clock.
Time next_change_of_holds(const World& world);
Time next_change_of_network_holds(const World& world);

}  // namespace divvy
