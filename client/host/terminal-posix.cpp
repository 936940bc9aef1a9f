#include "host/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "host/child_process.h"

namespace divvy {

std::optional<TerminalSize> terminal_size() {
    winsize size{};
    if (environment_value("TERM") == "dumb" || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) {
        return std::nullopt;
    }
    return size.ws_col == 0 || size.ws_row == 0 ? TerminalSize{}
                                                : TerminalSize{size.ws_col, size.ws_row};
}

bool wants_colour() {
    return terminal_size() && environment_value("NO_COLOR").empty();
}

}  // namespace divvy
