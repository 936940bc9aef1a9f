// Effects in forms that a test can compare.
#pragma once

#include <string>

#include "state/effects.h"

namespace divvy {

inline std::string log_of(const Effects& effects) {
    std::string text;
    for (const LogLine& line : effects.log) text += (text.empty() ? "" : "\n") + line.text;
    return text;
}

inline bool is_nothing(const Effects& effects) {
    return effects.log.empty() && effects.journal.empty() && effects.slots.empty() &&
           effects.unneeded_files.empty() && effects.save == When::no &&
           effects.replan == When::no && !effects.stops_process;
}

}  // namespace divvy
