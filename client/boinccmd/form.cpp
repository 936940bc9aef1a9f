#include "boinccmd/form.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>

#include "model/base/text.h"

namespace divvy::boinccmd {
namespace {

std::string local_time(double seconds, const char* format) {
    constexpr double far_future = 1e15;
    if (!(seconds > -far_future && seconds < far_future)) return {};
    const auto time = static_cast<std::time_t>(seconds);
    const std::tm* const local = std::localtime(&time);
    if (local == nullptr) return {};
    // The C library of Windows does not know "%e".
    const std::string portable = replace_all(format, "%e", fmt::format("{:2}", local->tm_mday));
    std::array<char, 64> text{};
    return {text.data(), std::strftime(text.data(), text.size(), portable.c_str(), local)};
}

}  // namespace

Form& Form::add(const XmlElement& element) {
    for (const XmlElement& field : element.children()) set(field.name(), field.text());
    return *this;
}

Form& Form::set(std::string_view name, std::string_view value) {
    fields_.emplace_back(name, value);
    return *this;
}

const std::string* Form::find(std::string_view name) const {
    const auto field = std::find_if(fields_.rbegin(), fields_.rend(),
                                    [&](const auto& each) { return each.first == name; });
    return field == fields_.rend() ? nullptr : &field->second;
}

std::string Form::text(std::string_view name) const {
    const std::string* const value = find(name);
    // Projects write much of this text, and must neither steer the terminal nor forge a line.
    return value == nullptr ? "" : printable(*value);
}

double Form::number(std::string_view name) const {
    return std::atof(text(name).c_str());
}

int Form::integer(std::string_view name) const {
    return std::atoi(text(name).c_str());
}

bool Form::flag(std::string_view name) const {
    return has(name) && (text(name).empty() || integer(name) != 0);
}

std::string Form::styled(std::string_view name, std::string_view style) const {
    if (style == "d") return std::to_string(integer(name));
    if (style == "yes") return flag(name) ? "yes" : "no";
    if (style == "bit") return flag(name) ? "1" : "0";
    double value = number(name);
    if (style == "ctime") return local_time(value, "%a %b %e %H:%M:%S %Y");
    if (style == "stamp") return value == 0 ? "---" : local_time(value, "%d-%b-%Y %H:%M:%S");
    if (style == "day") return local_time(value, "%d-%b-%Y");
    if (style.ends_with('M') || style.ends_with('G')) {
        value /= style.ends_with('M') ? 1 << 20 : 1e9;
        style.remove_suffix(1);
    }
    return fmt::format(fmt::runtime(fmt::format("{{:{}}}", style)), value);
}

std::string Form::fill(std::string_view layout) const {
    constexpr std::size_t none = std::string_view::npos;
    std::string filled;
    for (std::size_t open = layout.find('{'); open != none; open = layout.find('{')) {
        const std::size_t close = layout.find('}', open);
        const std::string_view blank = layout.substr(open + 1, close - open - 1);
        const std::size_t colon = blank.find(':');
        filled += layout.substr(0, open);
        filled +=
            colon == none ? text(blank) : styled(blank.substr(0, colon), blank.substr(colon + 1));
        layout.remove_prefix(close + 1);
    }
    return filled.append(layout);
}

void Form::print(std::string_view layout) const {
    fmt::print("{}", fill(layout));
}

std::string_view phrase_for(int number, std::span<const Phrase> phrases,
                            std::string_view otherwise) {
    const auto phrase = std::ranges::find(phrases, number, &Phrase::number);
    return phrase == phrases.end() ? otherwise : phrase->text;
}

void print_entry_number(int number) {
    fmt::print("{}) -----------\n", number);
}

}  // namespace divvy::boinccmd
