#include "wire/config/settings_reader.h"

#include "wire/config/unparsed_elements.h"

namespace divvy {

std::optional<OptionValue> SettingsReader::value(std::string_view name, const ValueType& type) {
    const XmlElement element = single(name);
    if (!element) return std::nullopt;
    if (element.text().empty()) {
        if (type.kind == takes::Kind::flag) return element.is_self_closing();
        // A stock manager saves the text options that are not set as empty elements.
        if (type.kind == takes::Kind::text) return std::nullopt;
    }
    return value_of(element, type);
}

std::vector<OptionValue> SettingsReader::values(std::string_view name, const ValueType& type) {
    std::vector<OptionValue> all;
    for (const XmlElement& element : blocks(name)) {
        if (const auto found = value_of(element, type)) all.push_back(*found);
    }
    return all;
}

std::vector<WrittenOption> SettingsReader::options(std::span<const Option> table,
                                                   OptionScope scope) {
    std::vector<WrittenOption> written;
    for (const Option& option : table) {
        if (option.field.scope != scope) continue;
        if (option.field.is_list) {
            for (const OptionValue& each : values(option.name, option.type))
                written.push_back({&option, each});
        } else if (const auto found = value(option.name, option.type)) {
            written.push_back({&option, *found, block_.child(option.name).line()});
        }
    }
    return written;
}

std::optional<std::string> SettingsReader::required_text(std::string_view name) {
    const XmlElement element = single(name);
    if (element) return is_blank(element) ? std::nullopt : std::optional{element.text()};
    problems_.push_back(
        block_.problem(Severity::error, fmt::format("<{}> lacks <{}>", block_.name(), name)));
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

std::optional<OptionValue> SettingsReader::value_of(const XmlElement& element,
                                                    const ValueType& type) {
    if (is_blank(element)) return std::nullopt;
    const Result<OptionValue> parsed = type.parse(element.text());
    if (parsed) return *parsed;
    problems_.push_back(element.problem(
        Severity::error, fmt::format("<{}> must be {}", element.name(), parsed.error())));
    return std::nullopt;
}

// People start from templates that list every option with no value.
bool SettingsReader::is_blank(const XmlElement& element) {
    if (!element.text().empty()) return false;
    warn(element, fmt::format("<{}> has no value and is ignored", element.name()));
    return true;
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
