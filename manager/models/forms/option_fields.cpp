#include "models/forms/option_fields.h"

#include <algorithm>

#include "connection/text.h"
#include "model/config/policy.h"

namespace divvy::manager {
namespace {

// The forms of the other scopes have a place of their own, which the paths start from.
std::string path_of(const Option& option) {
    const OptionScope scope = option.field.scope;
    const std::string name{option.name};
    if (scope == OptionScope::stock) return "options/" + name;
    return scope == OptionScope::partition ? "gpu_partition/" + name : name;
}

Amount amount_of(const Option& option, std::optional<double> suggested) {
    const ValueType& type = option.type;
    Amount amount{
        .least = type.zero == takes::Zero::the_default ? 1 : type.least,
        .most = type.most,
        .unit = type.unit.empty() || type.unit == "%" ? qt(type.unit) : " " + qt(type.unit),
        .decimals = type.kind == takes::Kind::fraction ? 2 : 0};
    if (type.zero == takes::Zero::no_limit) amount.least_means = Tr::tr("No limit");
    for (const OptionValue& value : option.defaults()) {
        if (!suggested && std::holds_alternative<double>(value))
            suggested = std::get<double>(value);
    }
    amount.usual = suggested.value_or(amount.least);
    return amount;
}

}  // namespace

Field option_field(const Option& option, const QString& label, std::optional<double> suggested) {
    const bool can_be_inherited =
        option.field.scope != OptionScope::partition && option.field.scope != OptionScope::stock;
    switch (option.type.kind) {
        case takes::Kind::flag:
            // A check box can show neither "inherited" nor a default of 1.
            if (can_be_inherited || option.defaults() == std::vector<OptionValue>{true})
                return option_field(option, label, {{"0", Tr::tr("No")}, {"1", Tr::tr("Yes")}});
            return flag_field(path_of(option), label);
        case takes::Kind::choice: return option_field(option, label, Choices{});
        case takes::Kind::gpu_type:
        case takes::Kind::text: return {path_of(option), label};
        default: return amount_field(path_of(option), label, amount_of(option, suggested));
    }
}

Field option_field(const Option& option, const QString& label, Choices named) {
    for (const std::string_view word : option.type.words) {
        if (std::ranges::count(named, word, &Choice::value) == 0)
            named.push_back({std::string{word}, qt(word)});
    }
    named.insert(named.begin(), {"", Tr::tr("Not set")});
    return choice_field(path_of(option), label, std::move(named));
}

void add_other_options(std::vector<Field>& fields, OptionScope scope,
                       const std::vector<std::string>& elsewhere) {
    for (const Option& option : policy_options) {
        const bool is_shown = std::ranges::count(fields, path_of(option), &Field::path) > 0 ||
                              std::ranges::count(elsewhere, option.name) > 0;
        if (option.field.scope == scope && !is_shown)
            fields.push_back(option_field(option, qt(option.help)));
    }
}

}  // namespace divvy::manager
