#include "view/screen.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/base/text.h"
#include "view/style.h"

namespace divvy {

std::string screen_frame(std::vector<std::string> lines, int columns, int rows) {
    constexpr std::string_view to_top = "\033[H";
    constexpr std::string_view clear_line_end = "\033[K";
    constexpr std::string_view clear_below = "\033[J";
    lines.resize(std::min<std::size_t>(lines.size(), rows));
    for (std::string& line : lines) line = cut_to_width(line, columns - 1).append(clear_line_end);
    return fmt::format("{}{}{}", to_top, join(lines, "\n"), clear_below);
}

}  // namespace divvy
