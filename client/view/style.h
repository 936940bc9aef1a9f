// Colour and columns for text on a terminal.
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

// In characters, without colour codes.
std::size_t visible_width(std::string_view text);

// Keeps every colour code, so that what was switched on is switched off.
std::string cut_to_width(std::string_view text, std::size_t width);

// Cuts out the middle of plain text, as the names of tasks differ at their ends.
std::string shortened(std::string_view text, std::size_t width);

// "1 unit", "2 units"
std::string counted(int count, std::string_view noun);

void append(Strings& lines, const Strings& more, const char* indent = "");

// Pads the cells so that the columns line up.
Strings align(const TextRows& rows);

std::string progress_bar(double fraction, int width);

}  // namespace divvy
