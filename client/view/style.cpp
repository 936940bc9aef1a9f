#include "view/style.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "model/base/text.h"

namespace divvy {
namespace {

constexpr std::array project_colours{6, 3, 5, 2, 4, 1};

// Calls `visit(piece, is_visible)` for each character and each colour code.
template <class Visit>
void for_each_piece(std::string_view text, Visit visit) {
    while (!text.empty()) {
        const bool is_code = text.front() == '\033';
        std::size_t length = is_code ? std::min(text.find('m'), text.size() - 1) + 1 : 1;
        while (!is_code && length < text.size() && (text[length] & 0xC0) == 0x80) ++length;
        visit(text.substr(0, length), !is_code);
        text.remove_prefix(length);
    }
}

// In characters, without colour codes.
std::size_t visible_width(std::string_view text) {
    std::size_t width = 0;
    for_each_piece(text, [&](std::string_view, bool is_visible) { width += is_visible ? 1 : 0; });
    return width;
}

// Keeps every colour code, so that what was switched on is switched off.
std::string cut_to_width(std::string_view text, std::size_t width) {
    std::string kept;
    std::size_t used = 0;
    for_each_piece(text, [&](std::string_view piece, bool is_visible) {
        if (!is_visible || used++ < width) kept += piece;
    });
    return kept;
}

}  // namespace

Strings Style::headings(Strings row) const {
    for (std::string& heading : row) heading = faint(heading);
    return row;
}

std::string Style::tinted(std::size_t index, std::string_view text) const {
    return wrap(fmt::format("3{}", project_colours.at(index % project_colours.size())), text);
}

std::string Style::filled(std::size_t index, std::string_view text) const {
    return wrap(fmt::format("30;4{}", project_colours.at(index % project_colours.size())), text);
}

std::string Style::wrap(std::string_view code, std::string_view text) const {
    return colour ? fmt::format("\033[{}m{}\033[0m", code, text) : std::string{text};
}

void append(Strings& lines, const Strings& more, const char* indent) {
    for (const std::string& line : more) lines.push_back(indent + line);
}

Strings align(const TextRows& rows) {
    constexpr std::size_t gap = 2;
    std::vector<std::size_t> widths;
    for (const Strings& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i)
            widths[i] = std::max(widths[i], visible_width(row[i]));
    }
    Strings lines;
    for (const Strings& row : rows) {
        std::string& line = lines.emplace_back();
        for (std::size_t i = 0; i < row.size(); ++i) {
            line.append(row[i]).append(widths[i] + gap - visible_width(row[i]), ' ');
        }
        line.erase(line.find_last_not_of(' ') + 1);
    }
    return lines;
}

std::string shortened(std::string_view text, std::size_t width) {
    constexpr std::string_view gap = "..";
    const std::size_t whole = visible_width(text);
    if (whole <= width || width <= gap.size()) return cut_to_width(text, width);
    const std::size_t head = (width - gap.size()) / 2;
    const std::size_t tail = width - gap.size() - head;
    return cut_to_width(text, head)
        .append(gap)
        .append(text.substr(cut_to_width(text, whole - tail).size()));
}

std::string counted(int count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string progress_bar(double fraction, int width) {
    const double bounded = std::clamp(fraction, 0.0, 1.0);
    const auto done = static_cast<int>(bounded * width);
    return fmt::format("[{}{}] {:3.0f}%", std::string(done, '#'), std::string(width - done, '.'),
                       100 * bounded);
}

std::string screen_frame(Strings lines, int columns, int rows) {
    constexpr std::string_view to_top = "\033[H";
    constexpr std::string_view clear_line_end = "\033[K";
    constexpr std::string_view clear_below = "\033[J";
    lines.resize(std::min<std::size_t>(lines.size(), rows));
    for (std::string& line : lines) line = cut_to_width(line, columns - 1).append(clear_line_end);
    return fmt::format("{}{}{}", to_top, join(lines, "\n"), clear_below);
}

}  // namespace divvy
