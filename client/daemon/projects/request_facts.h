// Gathering what a scheduler is told.
#pragma once

#include <span>
#include <string>

#include "daemon/core/context.h"
#include "model/plan/contact.h"

namespace divvy {

std::string compose_request(Context& context, const Project& project, const Contact& contact,
                            std::span<const Trickle> trickles, std::span<const Run> runs);

}  // namespace divvy
