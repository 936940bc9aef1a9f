// Reading a block of settings that a person wrote, with a clear word on each mistake.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/problem.h"
#include "model/base/units.h"
#include "wire/xml/xml.h"

namespace divvy {

// Each getter gives nothing for a setting that is absent or wrong, and reports the latter.
class SettingsReader {
public:
    SettingsReader(const XmlElement& block, Problems& problems)
        : block_{block}, problems_{problems} {}

    std::optional<std::string> text(std::string_view name);
    std::optional<bool> flag(std::string_view name);
    std::optional<double> number(std::string_view name, double least, double most);
    // A number that may also be written as a percentage.
    std::optional<double> fraction(std::string_view name, double least, double most);
    std::optional<int> integer(std::string_view name, int least, int most);
    // Gives `automatic` for the word "auto".
    std::optional<int> integer_or_auto(std::string_view name, int least, int most, int automatic);
    std::vector<int> integers(std::string_view name, int least, int most);
    std::optional<Share> percent(std::string_view name);
    std::optional<std::string> gpu_type(std::string_view name);

    // The position of the setting's word among `choices`.
    std::optional<std::size_t> choice(std::string_view name,
                                      std::span<const std::string_view> choices);

    // A setting without which the block means nothing.
    std::optional<std::string> required_text(std::string_view name);

    // All children of that name, for the caller to read.
    std::vector<XmlElement> blocks(std::string_view name);

    // Warns of stray text, and of each child that nothing has asked for.
    void warn_of_the_rest();

    // Warns if so.
    bool is_blank(const XmlElement& element);
    void warn(const XmlElement& element, std::string cause);
    void reject(const XmlElement& element, std::string_view expected);

private:
    std::optional<int> integer_in(const XmlElement& element, int least, int most);

    // Where a setting is repeated the last one counts, as in BOINC.
    XmlElement single(std::string_view name);
    // Null also if it has no value.
    XmlElement filled(std::string_view name);

    XmlElement block_;
    Problems& problems_;
    std::vector<std::string_view> known_;
};

// A number from 0 to 100, with or without a percent sign.
std::optional<Share> parse_percent(std::string_view text);

}  // namespace divvy
