// The options that end the client by themselves, which app developers use.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "plan/schedule/reconcile.h"

namespace divvy {

struct Milestones {
    std::optional<Time> first_start;
    bool has_finished_task = false;
};

// Why the client is to exit rather than take these steps, if it is.
std::optional<std::string> reason_to_exit(const World& world, std::span<const Step> steps,
                                          const Milestones& seen);

Time next_exit(const Options& options, const Milestones& seen);

}  // namespace divvy
