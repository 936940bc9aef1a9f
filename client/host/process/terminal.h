// The terminal on standard output, if there is one.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "host/process/child_process.h"

namespace divvy {

struct TerminalSize {
    int columns = 80;
    int rows = 24;
};

// Absent where output goes to a file or a pipe, or to a terminal that cannot move its cursor.
std::optional<TerminalSize> terminal_size();

// On a terminal, unless NO_COLOR is set.
inline bool wants_colour() {
    return terminal_size() && environment_value("NO_COLOR").empty();
}

// Writes to standard output, and flushes it.
void show_now(std::string_view text);

enum class Key { none, quit, pause, up, down, page_up, page_down, home, end };

// While it lives, keys arrive at once and are not echoed, and the signals that would end or stop
// the program arrive as keys. Make it before starting any thread.
class Keyboard {
public:
    Keyboard();
    ~Keyboard();
    Keyboard(const Keyboard&) = delete;
    Keyboard& operator=(const Keyboard&) = delete;

    // Returns `none` after that long, or sooner if the terminal is resized.
    Key next(Seconds patience);

    // Hands the terminal to the shell, as Ctrl-Z does, and returns when it is given back.
    void pause();

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace divvy
