// Small string helpers that the standard library lacks.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/units.h"

namespace divvy {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
bool contains(std::string_view text, std::string_view part);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
std::string join(std::span<const std::string> parts, std::string_view separator);
std::vector<std::string> split_lines(std::string_view text);

// What lies between the first `open` and the next `close`.
std::optional<std::string_view> between(std::string_view text, std::string_view open,
                                        std::string_view close);

// A finite decimal number that fills `text`. A decimal comma is accepted, except where it may be
// a thousands separator, as in "1,000".
std::optional<double> parse_number(std::string_view text);
std::optional<int> parse_integer(std::string_view text);

// "40 s", "12 min", "3.5 h", "2.1 days"
std::string duration_phrase(Seconds duration);

// The bytes of the character that `text` begins with, or 0 if that is not UTF-8 or is no character.
std::size_t utf8_length(std::string_view text);

// Whether `text` could steer a terminal, begin a new line or turn the writing round.
bool has_controls(std::string_view text);
// `text` as one line of UTF-8, with a space for each such character. A byte that is not UTF-8 is
// taken for Latin-1.
std::string printable(std::string_view text);
// The same, but tabs and line ends stay.
std::string printable_lines(std::string_view text);

// Stock BOINC's programs have buffers of 256 bytes for names, and lose their place in a file or a
// reply after one that is longer. What counts is its length in XML.
inline constexpr std::size_t longest_name = 255;
// Whether a name that has to stay exact fits there, and is neither empty nor has controls.
bool is_plain_name(std::string_view name, std::size_t longest = longest_name);
// Makes a printable name that fits there out of any text.
std::string plain_name(std::string_view text, std::size_t longest = longest_name);

// The choice that `word` is most likely a misspelling of, if any is close.
std::optional<std::string_view> closest(std::string_view word,
                                        std::span<const std::string_view> choices);

}  // namespace divvy
