// The options that end the client by themselves, which app developers use.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "plan/schedule/reconcile.h"

namespace divvy {

// Why the client is to exit rather than take these steps, if it is.
std::optional<std::string> reason_to_exit(const World& world, std::span<const Step> steps);

Time next_exit(const World& world);

}  // namespace divvy
