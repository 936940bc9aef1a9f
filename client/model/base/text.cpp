#include "model/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace divvy {
namespace {

char lower(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char c : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t replace = diagonal + (lower(c) == lower(b[i - 1]) ? 0 : 1);
            diagonal = std::exchange(row[i], std::min({replace, row[i] + 1, row[i - 1] + 1}));
        }
    }
    return row.back();
}

struct Character {
    std::size_t length = 1;
    char32_t code = 0;
    bool is_utf8 = true;
};

Character first_character(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80) return {1, lead};
    const Character latin_1{1, lead, false};
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length < 2 || length > 4 || length > text.size()) return latin_1;
    char32_t code = lead & (0x7FU >> length);
    for (const unsigned char next : text.substr(1, length - 1)) {
        if ((next & 0xC0) != 0x80) return latin_1;
        code = code << 6 | (next & 0x3FU);
    }
    constexpr std::array<char32_t, 3> least_of_length{0x80, 0x800, 0x10000};
    const bool is_character = code >= least_of_length.at(length - 2) && code <= 0x10FFFF &&
                              (code < 0xD800 || code > 0xDFFF) && code != 0xFFFE && code != 0xFFFF;
    return is_character ? Character{length, code} : latin_1;
}

// After ASCII's and Latin-1's come Unicode's line separators and its changes of direction.
bool is_control(char32_t code) {
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

bool is_visible_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

std::string printable_but_for(std::string_view kept, std::string_view text) {
    if (is_visible_ascii(text)) return std::string{text};
    std::string result;
    while (!text.empty()) {
        const auto [length, code, is_utf8] = first_character(text);
        if (is_control(code) && kept.find(text.front()) == std::string_view::npos) {
            result += ' ';
        } else if (is_utf8) {
            result += text.substr(0, length);
        } else {
            result +=
                {static_cast<char>(0xC0 | code >> 6), static_cast<char>(0x80 | (code & 0x3F))};
        }
        text.remove_prefix(length);
    }
    return result;
}

// The longest beginning of `text` that takes no more than `room` bytes in XML. An entity may also
// stand for the first character; see xml_escape.
std::string_view part_within(std::string_view text, std::size_t room) {
    constexpr std::size_t longest_entity = 6;
    if (text.size() * longest_entity <= room) return text;
    std::size_t end = 0;
    for (std::size_t used = longest_entity - 1; end < text.size();) {
        const auto [length, code, is_utf8] = first_character(text.substr(end));
        used += !is_utf8 || code == '<' || code == '>' || code == '&' ? longest_entity : length;
        if (used > room) break;
        end += length;
    }
    return text.substr(0, end);
}

}  // namespace

std::string_view trim(std::string_view text) {
    const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

std::string lower_case(std::string_view text) {
    std::string result{text};
    std::ranges::transform(result, result.begin(), lower);
    return result;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
    return a == b || std::ranges::equal(a, b, [](char x, char y) { return lower(x) == lower(y); });
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
    std::string result;
    std::size_t done = 0;
    for (std::size_t at = text.find(from); !from.empty() && at != std::string::npos;
         at = text.find(from, done)) {
        result.append(text, done, at - done).append(to);
        done = at + from.size();
    }
    if (done == 0) return text;
    return result.append(text, done);
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
    std::string result;
    for (const std::string& part : parts) {
        if (&part != parts.data()) result += separator;
        result += part;
    }
    return result;
}

std::vector<std::string> split_lines(std::string_view text) {
    std::vector<std::string> lines;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find('\n'), text.size());
        lines.emplace_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return lines;
}

std::optional<std::string_view> between(std::string_view text, std::string_view open,
                                        std::string_view close) {
    const std::size_t start = text.find(open);
    if (start == std::string_view::npos) return std::nullopt;
    text.remove_prefix(start + open.size());
    const std::size_t end = text.find(close);
    if (end == std::string_view::npos) return std::nullopt;
    return text.substr(0, end);
}

std::optional<double> parse_number(std::string_view text) {
    std::string digits{trim(text)};
    if (digits.starts_with('+')) digits.erase(0, 1);
    if (const std::size_t comma = digits.find(','); comma != std::string::npos) {
        if (digits.size() - comma == 4 && !digits.starts_with("0,")) return std::nullopt;
        digits[comma] = '.';
    }
    double value = 0;
    const char* const end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, value);
    if (error != std::errc{} || stop != end || !std::isfinite(value)) return std::nullopt;
    return value;
}

std::optional<int> parse_integer(std::string_view text) {
    const std::optional<double> number = parse_number(text);
    if (!number || *number != std::trunc(*number)) return std::nullopt;
    if (*number < std::numeric_limits<int>::min() || *number > std::numeric_limits<int>::max()) {
        return std::nullopt;
    }
    return static_cast<int>(*number);
}

std::string duration_phrase(Seconds duration) {
    const double seconds = duration.count();
    if (seconds < 100) return fmt::format("{:.0f} s", seconds);
    if (seconds < 100 * 60) return fmt::format("{:.0f} min", seconds / 60);
    if (seconds < 48 * 3600) return fmt::format("{:.1f} h", seconds / 3600);
    return fmt::format("{:.1f} days", seconds / 86400);
}

std::size_t utf8_length(std::string_view text) {
    const Character first = first_character(text);
    return first.is_utf8 ? first.length : 0;
}

bool has_controls(std::string_view text) {
    if (is_visible_ascii(text)) return false;
    while (!text.empty()) {
        const Character first = first_character(text);
        if (is_control(first.code)) return true;
        text.remove_prefix(first.length);
    }
    return false;
}

std::string printable(std::string_view text) {
    return printable_but_for("", text);
}

std::string printable_lines(std::string_view text) {
    return printable_but_for("\t\n\r", text);
}

bool is_plain_name(std::string_view name, std::size_t longest) {
    return !name.empty() && part_within(name, longest).size() == name.size() && !has_controls(name);
}

std::string plain_name(std::string_view text, std::size_t longest) {
    return std::string{trim(part_within(trim(printable(text.substr(0, 2 * longest))), longest))};
}

std::optional<std::string_view> closest(std::string_view word,
                                        std::span<const std::string_view> choices) {
    std::optional<std::string_view> best;
    std::size_t best_distance = std::min<std::size_t>(word.size() / 3, 3) + 1;
    for (const std::string_view choice : choices) {
        if (word.size() >= choice.size() + best_distance) continue;
        if (const std::size_t distance = edit_distance(word, choice); distance < best_distance) {
            best = choice;
            best_distance = distance;
        }
    }
    return best;
}

}  // namespace divvy
