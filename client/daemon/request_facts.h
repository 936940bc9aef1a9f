// Gathering what a scheduler is told.
#pragma once

#include <span>
#include <string>

#include "daemon/context.h"
#include "model/contact.h"

namespace divvy {

std::string compose_request(Context& context, const Project& project, const Contact& contact,
                            std::span<const Trickle> trickles, std::span<const Run> runs);

}  // namespace divvy
