// Settings as a reader understood them, under their names in the file and in its units.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "model/config/option.h"

namespace divvy {

struct Setting {
    std::string name;
    std::optional<OptionValue> value;  // without one, it is a block of `members`
    std::vector<Setting> members;
    bool may_repeat = false;
};

class SettingList {
public:
    // What is absent or empty is left out.
    template <class T>
    void add(std::string_view name, const T& value) {
        if constexpr (std::is_same_v<T, bool>) {
            settings_.push_back({std::string{name}, value});
        } else if constexpr (std::is_arithmetic_v<T>) {
            settings_.push_back({std::string{name}, static_cast<double>(value)});
        } else if (!std::string_view{value}.empty()) {
            settings_.push_back({std::string{name}, std::string{value}});
        }
    }

    template <class T>
    void add(std::string_view name, const std::optional<T>& value) {
        if (value) add(name, *value);
    }

    void add(const Option& option, const OptionValue& value) {
        settings_.push_back({std::string{option.name}, value, {}, option.field.is_list});
    }

    void add(std::string_view name, const std::vector<std::string>& texts) {
        for (const std::string& text : texts)
            settings_.push_back({std::string{name}, text, {}, true});
    }

    void add(std::string_view name, const SettingList& block) {
        if (!block.settings_.empty()) settings_.push_back({std::string{name}, {}, block.settings_});
    }

    // For a kind of block of which there may be several.
    void append(std::string_view name, const SettingList& block) {
        settings_.push_back({std::string{name}, {}, block.settings_, true});
    }

    const std::vector<Setting>& all() const { return settings_; }

private:
    std::vector<Setting> settings_;
};

}  // namespace divvy
