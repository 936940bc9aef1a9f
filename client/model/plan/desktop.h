// What the person at the desk is doing, as far as it bears on computing.
#pragma once

#include <map>
#include <set>
#include <string>

#include "model/base/units.h"

namespace divvy {

struct Desktop {
    bool is_in_use = false;
    bool is_deserted = false;  // for longer than the preferences let computing go on
    bool is_loaded = false;    // by other programs, beyond what the preferences allow
    bool is_on_batteries = false;
    // False while input is not watched, or only terminals can be, so that use may go unseen.
    bool sees_all_input = false;
    bool has_renderer = false;       // under divvy-run
    std::set<std::string> programs;  // those of the running ones that a rule names, as it does
    // By GPU, where other programs' use of it cannot be seen: what is left to BOINC while its
    // kernels are slowed by a renderer that has no hook.
    std::map<std::string, Share> allowances;

    friend bool operator==(const Desktop&, const Desktop&) = default;
};

}  // namespace divvy
