// Reading a block of settings that a person wrote, with a clear message for each mistake.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/problem.h"
#include "model/base/units.h"
#include "model/config/option.h"
#include "wire/xml/xml.h"

namespace divvy {

// Each getter gives nothing for a setting that is absent or wrong, and reports the latter.
class SettingsReader {
public:
    SettingsReader(const XmlElement& block, Problems& problems)
        : block_{block}, problems_{problems} {}

    std::optional<OptionValue> value(std::string_view name, const ValueType& type);
    // For a setting that may be repeated.
    std::vector<OptionValue> values(std::string_view name, const ValueType& type);

    // Those of the table that have this scope and are set.
    std::vector<WrittenOption> options(std::span<const Option> table, OptionScope scope);

    // Stores each of them that belongs to `owner`.
    template <class Owner>
    void read_into(Owner& owner, std::span<const Option> table) {
        for (const WrittenOption& each : options(table, Owner::scope))
            each.option->set(owner, each.value);
    }

    // The field that an option of this type would give.
    template <class T>
    std::optional<T> get(std::string_view name, const ValueType& type) {
        std::optional<T> field;
        if (const auto found = value(name, type)) option_fields::store(field, type, *found);
        return field;
    }

    auto text(std::string_view name) { return get<std::string>(name, takes::text); }
    auto flag(std::string_view name) { return get<bool>(name, takes::flag); }
    auto percent(std::string_view name) { return get<Share>(name, takes::percent); }
    auto gpu_type(std::string_view name) { return get<std::string>(name, takes::gpu_type); }
    auto number(std::string_view name, double least, double most) {
        return get<double>(name, takes::number(least, most));
    }
    auto integer(std::string_view name, int least, int most) {
        return get<int>(name, takes::whole_number(least, most));
    }

    // A setting without which the block means nothing.
    std::optional<std::string> required_text(std::string_view name);

    // All children of that name, for the caller to read.
    std::vector<XmlElement> blocks(std::string_view name);

    // Warns of stray text, and of each child that nothing has asked for.
    void warn_of_the_rest();

    // Warns if the element has no value.
    bool is_blank(const XmlElement& element);
    void warn(const XmlElement& element, std::string cause);
    void reject(const XmlElement& element, std::string_view expected);

private:
    std::optional<OptionValue> value_of(const XmlElement& element, const ValueType& type);

    // Where a setting is repeated the last one counts, as in BOINC.
    XmlElement single(std::string_view name);

    XmlElement block_;
    Problems& problems_;
    std::vector<std::string_view> known_;
};

}  // namespace divvy
