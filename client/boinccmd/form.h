// Filling boinccmd's fixed layouts with the fields of an element of a reply.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "wire/xml/xml.h"

namespace divvy::boinccmd {

// A field that is absent reads as empty, zero or false. Of two with one name, the later counts.
class Form {
public:
    explicit Form(const XmlElement& element) { add(element); }

    Form& add(const XmlElement& element);
    Form& set(std::string_view name, std::string_view value);

    bool has(std::string_view name) const { return find(name) != nullptr; }
    std::string text(std::string_view name) const;
    double number(std::string_view name) const;
    int integer(std::string_view name) const;
    bool flag(std::string_view name) const;

    // In `layout`, "{name}" is a field's text, and "{name:style}" its value in one of these styles:
    //   d            a whole number
    //   f, .2f, e    as in printf; a final M divides by 2^20 first, and a final G by 10^9
    //   yes, bit     a flag, as "yes" or "no", or as 1 or 0
    //   ctime        "Sun Mar  1 14:05:09 2026"
    //   stamp, day   "01-Mar-2026 14:05:09", or "---" for never; "01-Mar-2026"
    std::string fill(std::string_view layout) const;
    void print(std::string_view layout) const;

private:
    const std::string* find(std::string_view name) const;
    std::string styled(std::string_view name, std::string_view style) const;

    std::vector<std::pair<std::string_view, std::string>> fields_;
};

struct Phrase {
    int number;
    std::string_view text;
};

std::string_view phrase_for(int number, std::span<const Phrase> phrases,
                            std::string_view otherwise = "unknown");

// "1) -----------", which goes before each entry of a list.
void print_entry_number(int number);

}  // namespace divvy::boinccmd
