// What the declaration of an option of cc_config.xml consists of. The options themselves are
// declared in policy.h (<gpu_partition>) and config.h (<options>).
#pragma once

#include <any>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "model/base/result.h"
#include "model/base/units.h"

namespace divvy {

// A value in the units of the file: a flag, a number, or a word or other text.
using OptionValue = std::variant<bool, double, std::string>;

std::string value_text(const OptionValue& value);

// How a field holds the word "auto", where an option takes that in place of a number.
inline constexpr int auto_number = -1;

// The values that an option takes.
struct ValueType {
    // A fraction may also be written as a percentage.
    enum class Kind { flag, whole_number, number, percent, fraction, choice, gpu_type, text };
    // `no_limit` empties an optional field. `the_default` leaves the field alone, as does less.
    enum class Zero { is_plain, no_limit, the_default };

    Kind kind = Kind::flag;
    double least = 0;
    double most = 0;
    Zero zero = Zero::is_plain;
    std::string_view unit;
    std::span<const std::string_view> words;  // the choices, or "auto" beside a number
    double scale = 1;                         // the field's units in one of the file's

    // The error continues a sentence such as "<lend> must be" or "--lend takes".
    Result<OptionValue> parse(std::string_view text) const;

    // Between a value and the number in its field. A choice is held as its position in `words`.
    double number_for(const OptionValue& value) const;
    OptionValue value_for(double number) const;
};

namespace takes {

using Kind = ValueType::Kind;
using Zero = ValueType::Zero;

inline constexpr ValueType flag{Kind::flag};
inline constexpr ValueType percent{Kind::percent, 0, 100, Zero::is_plain, "%"};
inline constexpr ValueType gpu_type{Kind::gpu_type};
inline constexpr ValueType text{Kind::text};

constexpr ValueType number(double least, double most, std::string_view unit = "",
                           Zero zero = Zero::is_plain) {
    return {Kind::number, least, most, zero, unit};
}

constexpr ValueType whole_number(double least, double most, Zero zero = Zero::is_plain) {
    return {Kind::whole_number, least, most, zero};
}

constexpr ValueType one_of(std::span<const std::string_view> words) {
    return {.kind = Kind::choice, .words = words};
}

}  // namespace takes

// Where an option may be written. Each scope has one struct for its fields, which names it.
enum class OptionScope {
    gpu,         // in <gpu_partition> for all GPUs, or in a <device> for some
    project,     // in a <project> of either
    shrink_for,  // in a <shrink_for> of either
    partition,   // only in <gpu_partition> itself
    stock,       // in <options>
};

// The field that holds an option. `owner` points to the struct of its scope.
struct OptionField {
    OptionScope scope;
    void (*store)(const std::any& owner, const ValueType& type, const OptionValue& value);
    std::vector<OptionValue> (*load)(const std::any& owner, const ValueType& type);
    bool is_list;
};

struct Option {
    std::string_view name;
    OptionField field;
    ValueType type = takes::flag;
    std::string_view help;
    std::string_view own_flag;  // of `divvycmd set-gpu`, where that is not made from the name

    template <class Owner>
    void set(Owner& owner, const OptionValue& value) const {
        if (type.zero != ValueType::Zero::the_default || type.number_for(value) > 0)
            field.store(&owner, type, value);
    }

    // None for a field that is empty, and several for a list.
    template <class Owner>
    std::vector<OptionValue> values_in(const Owner& owner) const {
        return field.load(&owner, type);
    }

    // The default is what the field is initialised with.
    std::vector<OptionValue> defaults() const { return field.load({}, type); }
};

struct WrittenOption {
    const Option* option = nullptr;
    OptionValue value;
    int line = 0;
};

// The name must be that of an option in the table.
const Option& option_named(std::span<const Option> table, OptionScope scope, std::string_view name);

// "1", "true", "no" and the like.
std::optional<bool> parse_flag_text(std::string_view text);

namespace option_fields {

template <class T>
void store(T& field, const ValueType& type, const OptionValue& value) {
    if constexpr (requires { field.reset(); }) {
        if (type.zero == takes::Zero::no_limit && type.number_for(value) == 0) return field.reset();
        store(field.emplace(), type, value);
    } else if constexpr (requires { field.emplace_back(); }) {
        store(field.emplace_back(), type, value);
    } else if constexpr (std::is_same_v<T, std::string>) {
        field = std::get<std::string>(value);
    } else if constexpr (std::is_same_v<T, Share>) {
        const double number = type.number_for(value);
        field = Share::from_fraction(type.kind == takes::Kind::percent ? number / 100 : number);
    } else {
        field = static_cast<T>(type.number_for(value));
    }
}

template <class T>
std::vector<OptionValue> load(const T& field, const ValueType& type) {
    if constexpr (requires { field.has_value(); }) {
        return field ? load(*field, type) : std::vector<OptionValue>{};
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
        return {field.begin(), field.end()};
    } else if constexpr (std::is_same_v<T, std::string>) {
        return std::vector<OptionValue>(field.empty() ? 0 : 1, field);
    } else if constexpr (std::is_same_v<T, Share>) {
        return {type.kind == takes::Kind::percent ? field.percent() : field.fraction()};
    } else if constexpr (std::is_same_v<T, Seconds>) {
        return {type.value_for(field.count())};
    } else {
        return {type.value_for(static_cast<double>(field))};
    }
}

template <auto... Path, class Owner, class T>
constexpr OptionField at(T Owner::* /*first_step*/) {
    // clang-format off
    return {Owner::scope,
            [](const std::any& owner, const ValueType& type, const OptionValue& value) {
                store(((*std::any_cast<Owner*>(owner)) .* ... .* Path), type, value);
            },
            [](const std::any& owner, const ValueType& type) {
                if (!owner.has_value()) return load((Owner{} .* ... .* Path), type);
                return load(((*std::any_cast<const Owner*>(owner)) .* ... .* Path), type);
            },
            std::is_same_v<T, std::vector<std::string>>};
    // clang-format on
}

}  // namespace option_fields

// The field `Member`, or the one that `Inner` names within that.
template <auto Member, auto... Inner>
inline constexpr OptionField stored_in = option_fields::at<Member, Inner...>(Member);

}  // namespace divvy
