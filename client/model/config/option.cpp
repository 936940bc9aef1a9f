#include "model/config/option.h"

#include <algorithm>
#include <stdexcept>

#include "model/base/text.h"
#include "model/config/config.h"

namespace divvy {
namespace {

std::string expectation_of(const ValueType& type) {
    switch (type.kind) {
        case takes::Kind::flag: return "0 or 1";
        case takes::Kind::choice:
            return "one of " +
                   join(std::vector<std::string>(type.words.begin(), type.words.end()), ", ");
        case takes::Kind::gpu_type:
            return "a known device type: NVIDIA, ATI, intel_gpu or apple_gpu";
        case takes::Kind::whole_number:
            return fmt::format("a whole number from {:.0f} to {:.0f}", type.least, type.most);
        default:
            return fmt::format("a {} from {:g} to {:g}",
                               type.kind == takes::Kind::percent ? "percentage" : "number",
                               type.least, type.most);
    }
}

std::optional<double> number_in(std::string_view text, takes::Kind kind) {
    const bool is_percent = kind == takes::Kind::percent;
    if (kind == takes::Kind::whole_number) return parse_integer(text);
    if (!text.ends_with('%') || kind == takes::Kind::number) return parse_number(text);
    const std::optional<double> number = parse_number(text.substr(0, text.size() - 1));
    if (!number || *number > 100) return std::nullopt;
    return is_percent ? *number : *number / 100;
}

std::optional<OptionValue> value_in(std::string_view text, const ValueType& type) {
    if (std::ranges::count(type.words, lower_case(text)) > 0) return lower_case(text);
    switch (type.kind) {
        case takes::Kind::flag: return parse_flag_text(text);
        case takes::Kind::choice: return std::nullopt;
        case takes::Kind::gpu_type: return known_gpu_type(text);
        case takes::Kind::text: return std::string{text};
        default:
            const std::optional<double> number = number_in(text, type.kind);
            return number >= type.least && number <= type.most ? number : std::nullopt;
    }
}

}  // namespace

constinit const std::span<const Option> policy_options = policy_option_table<>;
constinit const std::span<const Option> stock_options = stock_option_table<>;

std::string value_text(const OptionValue& value) {
    if (const auto* const text = std::get_if<std::string>(&value)) return *text;
    return fmt::format("{:.12g}", takes::flag.number_for(value));
}

Result<OptionValue> ValueType::parse(std::string_view text) const {
    if (const std::optional<OptionValue> value = value_in(trim(text), *this)) return *value;
    const auto likely = kind == Kind::choice ? closest(text, words) : std::nullopt;
    return failure("{}, not \"{}\"{}", expectation_of(*this), text,
                   likely ? fmt::format("; did you mean {}?", *likely) : "");
}

double ValueType::number_for(const OptionValue& value) const {
    if (const auto* const number = std::get_if<double>(&value)) return *number * scale;
    if (const auto* const flag = std::get_if<bool>(&value)) return *flag ? 1 : 0;
    if (kind != Kind::choice) return auto_number;
    return static_cast<double>(std::ranges::find(words, std::get<std::string>(value)) -
                               words.begin());
}

OptionValue ValueType::value_for(double number) const {
    if (kind == Kind::flag) return number != 0;
    if (kind == Kind::choice) return std::string{words[static_cast<std::size_t>(number)]};
    if (!words.empty() && number == auto_number) return std::string{words.front()};
    return number / scale;
}

const Option& option_named(std::span<const Option> table, OptionScope scope,
                           std::string_view name) {
    for (const Option& option : table) {
        if (option.field.scope == scope && option.name == name) return option;
    }
    throw std::logic_error{fmt::format("no option <{}> is declared", name)};
}

std::optional<bool> parse_flag_text(std::string_view text) {
    const std::string word = lower_case(text);
    if (word == "true" || word == "yes" || word == "on") return true;
    if (word == "false" || word == "no" || word == "off") return false;
    const std::optional<int> number = parse_integer(word);
    return number ? std::optional{*number != 0} : std::nullopt;
}

}  // namespace divvy
