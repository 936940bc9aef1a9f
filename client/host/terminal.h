// The terminal on standard output, if there is one.
#pragma once

#include <optional>

namespace divvy {

struct TerminalSize {
    int columns = 80;
    int rows = 24;
};

// Absent where output goes to a file or a pipe, or to a terminal that cannot move its cursor.
std::optional<TerminalSize> terminal_size();

// On a terminal, unless NO_COLOR is set.
bool wants_colour();

}  // namespace divvy
