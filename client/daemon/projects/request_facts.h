// Gathering what a scheduler is told.
#pragma once

#include <span>
#include <string>

#include "host/system/data_dir.h"
#include "model/plan/contact.h"
#include "model/plan/world.h"

namespace divvy {

std::string compose_request(const DataDir& dir, const World& world, const Project& project,
                            const Contact& contact, std::span<const Trickle> trickles);

}  // namespace divvy
