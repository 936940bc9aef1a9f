// Whether computing, GPUs or the network are allowed: always, by the preferences, or never.
#pragma once

#include <string_view>

#include "model/base/units.h"

namespace divvy {

// The numbers are BOINC's.
enum class Mode { always = 1, automatic = 2, off = 3 };

// BOINC's word for it.
inline std::string_view name_of(Mode mode) {
    if (mode == Mode::always) return "always";
    return mode == Mode::off ? "never" : "auto";
}

// A lasting choice, and one that overrides it for a while.
struct ModeSetting {
    Mode lasting = Mode::automatic;
    Mode temporary = Mode::automatic;
    Time temporary_until;

    Mode at(Time now) const { return now < temporary_until ? temporary : lasting; }
    bool is_off(Time now) const { return at(now) == Mode::off; }
    Time next_change(Time now) const { return now < temporary_until ? temporary_until : never; }
};

}  // namespace divvy
