// Why computing, the GPUs, the network or one task is suspended, whatever the devices are doing.
#pragma once

#include <optional>

#include "model/plan/world.h"
#include "state/rules/accounting.h"

namespace divvy {

// By the user's modes, preferences and exclusive programs.
std::optional<Wait> computing_suspend_reason(const World& world);
std::optional<Wait> gpu_suspend_reason(const World& world);

// Whether each GPU without an <in_use_percent> is to be left alone for now.
bool gpus_yield_to_user(const World& world);

// The mode is not among these: with the network switched off, nothing at all is sent.
std::optional<Wait> network_suspend_reason(const World& world);

SuspendReasons suspend_reasons_in(const World& world);

// For what the user has not just asked for.
bool may_use_network(const World& world);

// For all tasks of one app version.
std::optional<Wait> suspend_reason_of(const Project& project, const AppVersion& version,
                                      const World& world);

// For this task alone.
std::optional<Wait> suspend_reason_of(const Project& project, const Task& task, Time now);

Activity activity_in(const World& world);

// When the clock next begins or ends a suspension.
Time next_suspend_change(const World& world);
Time next_network_suspend_change(const World& world);

}  // namespace divvy
