// What hours and temporary limits make of BOINC's part of a card.
#pragma once

#include <string>

#include "model/plan/world.h"

namespace divvy {

struct PartSchedule {
    Share scheduled;              // now, by the standing settings and the hours
    double usual = 0;             // over a week, with the limits that come and go
    std::string lowered_because;  // empty unless the part in force is below the standing one
};

// `part` is the one in force.
PartSchedule schedule_of(const Gpu& gpu, Share part, const World& world);

}  // namespace divvy
