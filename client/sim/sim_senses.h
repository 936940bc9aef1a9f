// What the sensors and other programs come to in a simulation: the limits at which the client's
// controllers would settle, without the seconds that they take to get there.
#pragma once

#include "model/plan/senses.h"
#include "sim/calendar.h"

namespace divvy {

// It also notes each target that the situation gives no figures for.
void equip_with_sensors(SimHost& sim, const Situation& situation);

Senses senses_at(const SimHost& sim, const Circumstances& circumstances, Time now);

}  // namespace divvy
