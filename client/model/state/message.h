// An entry in the client's event log.
#pragma once

#include <string>

#include "model/base/units.h"

namespace divvy {

// The numbers are BOINC's.
enum class Urgency { info = 1, alert = 2, error = 3 };

struct Message {
    int number = 0;
    Time time;
    Urgency urgency = Urgency::info;
    std::string project;
    std::string text;
};

}  // namespace divvy
