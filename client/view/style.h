// Colour, columns and whole screens of text on a terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace divvy {

using Strings = std::vector<std::string>;
using TextRows = std::vector<Strings>;

struct Style {
    bool colour = false;

    std::string bold(std::string_view text) const { return wrap("1", text); }
    std::string faint(std::string_view text) const { return wrap("2", text); }
    Strings headings(Strings row) const;

    // In the colour of the `index`th project, as ink or as a filled cell.
    std::string tinted(std::size_t index, std::string_view text) const;
    std::string filled(std::size_t index, std::string_view text) const;

private:
    std::string wrap(std::string_view code, std::string_view text) const;
};

// Cuts out the middle of plain text, as the names of tasks differ at their ends.
std::string shortened(std::string_view text, std::size_t width);

// "1 unit", "2 units"
std::string counted(int count, std::string_view noun);

void append(Strings& lines, const Strings& more, const char* indent = "");

// Pads the cells so that the columns line up.
Strings align(const TextRows& rows);

std::string progress_bar(double fraction, int width);

// A screen of its own, without a cursor, on which wide characters cannot make a line wrap.
inline constexpr std::string_view enter_screen = "\033[?1049h\033[?25l\033[?7l";
inline constexpr std::string_view leave_screen = "\033[?7h\033[?25h\033[?1049l";

// Writes over the last frame, so that nothing flickers. What does not fit is cut off.
std::string screen_frame(Strings lines, int columns, int rows);

}  // namespace divvy
