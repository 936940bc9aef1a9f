// How much work a card gives to several tasks of one app. It has only so much, so more tasks gain
// no more than the time that fewer leave idle.
#pragma once

#include <map>
#include <optional>

#include "model/state/tuning.h"

namespace divvy {

struct BatchLoad {
    double busy = 1;  // the part of a whole card's time
    double work = 1;  // in the same unit for all counts
};

// By the number of tasks at once, for those that are known. There is at least one.
using LoadCurve = std::map<int, BatchLoad>;

// Fewer tasks than a known number run no faster each.
BatchLoad load_of(const LoadCurve& curve, int count);

// From the tasks that have run under the largest share. Its work is in operations a second. Absent
// if none has been measured.
std::optional<LoadCurve> measured_curve(const Tuning& tuning);

}  // namespace divvy
