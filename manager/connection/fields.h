// Reading the children of one element of a reply. What is absent or malformed is empty or zero.
#pragma once

#include <QStringList>
#include <algorithm>
#include <vector>

#include "connection/text.h"
#include "model/base/text.h"
#include "wire/xml/record_reader.h"

namespace divvy::manager {

class Fields {
public:
    explicit Fields(const XmlElement& element) {
        for (const XmlElement& child : element.children())
            children_.emplace_back(child.name(), child);
    }

    XmlElement operator[](std::string_view name) const {
        const auto found = std::ranges::find(children_, name, &Child::first);
        return found == children_.end() ? XmlElement{} : found->second;
    }

    QString text(std::string_view name) const { return qt((*this)[name].text()); }
    double number(std::string_view name) const {
        return parse_number((*this)[name].text()).value_or(0);
    }
    int integer(std::string_view name) const {
        return parse_integer((*this)[name].text()).value_or(0);
    }
    Seconds seconds(std::string_view name) const { return Seconds{number(name)}; }
    Time time(std::string_view name) const { return Time{seconds(name)}; }

    bool flag(std::string_view name) const {
        const XmlElement element = (*this)[name];
        return element && parse_flag(element).value_or(false);
    }

    QStringList texts(std::string_view name) const {
        QStringList all;
        for (const auto& [each, element] : children_) {
            if (each == name) all << qt(element.text());
        }
        return all;
    }

private:
    using Child = std::pair<std::string_view, XmlElement>;

    std::vector<Child> children_;
};

}  // namespace divvy::manager
