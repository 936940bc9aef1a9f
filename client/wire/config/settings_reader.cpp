#include "wire/config/settings_reader.h"

#include <algorithm>

#include "model/base/text.h"
#include "model/config/gpu.h"
#include "wire/config/unparsed_elements.h"
#include "wire/xml/record_reader.h"

namespace divvy {

std::optional<Share> parse_percent(std::string_view text) {
    text = trim(text);
    if (text.ends_with('%')) text.remove_suffix(1);
    const std::optional<double> number = parse_number(text);
    if (!number || *number < 0 || *number > 100) return std::nullopt;
    return Share::from_percent(*number);
}

std::optional<std::string> SettingsReader::text(std::string_view name) {
    const std::string value = single(name).text();
    return value.empty() ? std::nullopt : std::optional{value};
}

std::optional<std::string> SettingsReader::required_text(std::string_view name) {
    const XmlElement element = filled(name);
    if (element) return element.text();
    if (!block_.child(name)) {
        problems_.push_back(
            block_.problem(Severity::error, fmt::format("<{}> lacks <{}>", block_.name(), name)));
    }
    return std::nullopt;
}

std::optional<bool> SettingsReader::flag(std::string_view name) {
    const XmlElement element = single(name);
    if (!element) return std::nullopt;
    const std::optional<bool> value = parse_flag(element);
    if (!value) reject(element, "0 or 1");
    return value;
}

std::optional<double> SettingsReader::number(std::string_view name, double least, double most) {
    const XmlElement element = filled(name);
    if (!element) return std::nullopt;
    const std::optional<double> value = parse_number(element.text());
    if (value && least <= *value && *value <= most) return value;
    reject(element, fmt::format("a number from {:g} to {:g}", least, most));
    return std::nullopt;
}

std::optional<double> SettingsReader::fraction(std::string_view name, double least, double most) {
    const std::string text = block_.child(name).text();
    const std::optional<Share> part = text.ends_with('%') ? parse_percent(text) : std::nullopt;
    if (!part || part->fraction() < least) return number(name, least, most);
    single(name);
    return part->fraction();
}

std::optional<int> SettingsReader::integer(std::string_view name, int least, int most) {
    const XmlElement element = filled(name);
    return element ? integer_in(element, least, most) : std::nullopt;
}

std::optional<int> SettingsReader::integer_or_auto(std::string_view name, int least, int most,
                                                   int automatic) {
    const XmlElement element = filled(name);
    if (!element) return std::nullopt;
    if (equal_ignoring_case(element.text(), "auto")) return automatic;
    return integer_in(element, least, most);
}

std::vector<int> SettingsReader::integers(std::string_view name, int least, int most) {
    std::vector<int> values;
    for (const XmlElement& element : blocks(name)) {
        if (is_blank(element)) continue;
        if (const auto value = integer_in(element, least, most)) values.push_back(*value);
    }
    return values;
}

std::optional<Share> SettingsReader::percent(std::string_view name) {
    const XmlElement element = filled(name);
    if (!element) return std::nullopt;
    const std::optional<Share> value = parse_percent(element.text());
    if (!value) reject(element, "a percentage from 0 to 100");
    return value;
}

std::optional<std::string> SettingsReader::gpu_type(std::string_view name) {
    const XmlElement element = filled(name);
    if (!element) return std::nullopt;
    std::optional<std::string> type = known_gpu_type(element.text());
    if (!type) reject(element, "a known device type: NVIDIA, ATI, intel_gpu or apple_gpu");
    return type;
}

std::optional<std::size_t> SettingsReader::choice(std::string_view name,
                                                  std::span<const std::string_view> choices) {
    const XmlElement element = filled(name);
    if (!element) return std::nullopt;
    const auto found = std::ranges::find(choices, lower_case(element.text()));
    if (found != choices.end()) return found - choices.begin();
    const std::vector<std::string> words(choices.begin(), choices.end());
    reject(element, "one of " + join(words, ", "));
    if (const auto likely = closest(element.text(), choices)) {
        problems_.back().cause += fmt::format("; did you mean {}?", *likely);
    }
    return std::nullopt;
}

std::vector<XmlElement> SettingsReader::blocks(std::string_view name) {
    known_.push_back(name);
    return block_.children(name);
}

void SettingsReader::warn_of_the_rest() {
    warn_of_unparsed(block_, known_, problems_);
}

void SettingsReader::warn(const XmlElement& element, std::string cause) {
    problems_.push_back(element.problem(Severity::warning, std::move(cause)));
}

void SettingsReader::reject(const XmlElement& element, std::string_view expected) {
    problems_.push_back(element.problem(
        Severity::error,
        fmt::format("<{}> must be {}, not \"{}\"", element.name(), expected, element.text())));
}

std::optional<int> SettingsReader::integer_in(const XmlElement& element, int least, int most) {
    const std::optional<int> value = parse_integer(element.text());
    if (value && least <= *value && *value <= most) return value;
    reject(element, fmt::format("a whole number from {} to {}", least, most));
    return std::nullopt;
}

// People start from templates that list every option with no value.
bool SettingsReader::is_blank(const XmlElement& element) {
    if (!element.text().empty()) return false;
    warn(element, fmt::format("<{}> has no value and is ignored", element.name()));
    return true;
}

XmlElement SettingsReader::filled(std::string_view name) {
    const XmlElement element = single(name);
    return element && !is_blank(element) ? element : XmlElement{};
}

XmlElement SettingsReader::single(std::string_view name) {
    const std::vector<XmlElement> elements = blocks(name);
    if (elements.empty()) return {};
    if (elements.size() > 1) {
        warn(elements.front(), fmt::format("<{}> is set again on line {}, which counts instead",
                                           name, elements.back().line()));
    }
    warn_of_unparsed(elements.back(), {}, problems_);
    return elements.back();
}

}  // namespace divvy
