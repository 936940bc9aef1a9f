// Full-screen drawing on a terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace divvy {

// A screen of its own, without a cursor, on which wide characters cannot make a line wrap.
inline constexpr std::string_view enter_screen = "\033[?1049h\033[?25l\033[?7l";
inline constexpr std::string_view leave_screen = "\033[?7h\033[?25h\033[?1049l";

// Writes over the last frame, so that nothing flickers. What does not fit is cut off.
std::string screen_frame(std::vector<std::string> lines, int columns, int rows);

}  // namespace divvy
