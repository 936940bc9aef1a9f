// Reading an element's children into the fields of a value.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "model/base/problem.h"
#include "model/base/result.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "wire/xml/xml.h"

namespace divvy {

// "<x/>", a number, or a word such as "true" or "no".
std::optional<bool> parse_flag(const XmlElement& element);

// Another program's XML, made well formed and unable to end any block that Divvy puts it into.
std::string foreign_xml(std::string_view xml);
// The same for an element that is kept without being understood. Empty if it cannot be kept.
std::string unknown_element_text(const XmlElement& element);

// A field that is absent, or whose text does not fit its type, keeps its value. The latter is
// reported as a problem.
class RecordReader {
public:
    RecordReader(const XmlElement& element, Problems& problems);

    template <class T>
    void field(std::string_view name, T& value) {
        take_each(name, [&](const XmlElement& element) { read(element, value); });
    }

    void flag(std::string_view name, bool& value) { field(name, value); }

    // Text that is shown to people, or that only ties records together. It is made a plain name.
    void label(std::string_view name, std::string& text, std::size_t longest = longest_name);
    void label(std::string_view name, std::vector<std::string>& texts);

    // Signed text or XML, as foreign_xml leaves it.
    void verbatim(std::string_view name, std::string& text);

    // The XML of the children that have not been read.
    void rest(std::string& xml);

    // Counts these children as read.
    void ignore(std::initializer_list<std::string_view> names);

    template <class T, class Fields>
    void record(std::string_view name, T& value, Fields fields) {
        for (const XmlElement& element : take(name)) {
            RecordReader inner{element, problems_};
            fields(inner, target(value));
        }
    }

    // Each child is a key with its value. Of two with one key, the first counts.
    template <class Key, class T, class Order, class Fields>
    void record(std::string_view name, std::map<Key, T, Order>& values, Fields fields) {
        std::vector<std::pair<Key, T>> entries;
        record(name, entries, fields);
        values.insert(entries.begin(), entries.end());
    }

    // The children of that name, which then count as read.
    std::vector<XmlElement> take(std::string_view name);

    std::vector<XmlElement> unread() const;

private:
    struct Child {
        XmlElement element;
        std::string_view name;  // empty once it is read
    };

    // Loading a long queue spends its time here.
    template <class Use>
    void take_each(std::string_view name, Use use) {
        for (Child& child : children_) {
            if (child.name.size() != name.size() || !equal_ignoring_case(child.name, name))
                continue;
            child.name = {};
            use(child.element);
        }
    }

    template <class T>
    static T& target(T& value) {
        return value;
    }
    template <class T>
    static T& target(std::optional<T>& value) {
        return value.emplace();
    }
    template <class T>
    static T& target(std::vector<T>& values) {
        return values.emplace_back();
    }

    static bool read(const XmlElement& element, std::string& value);
    bool read(const XmlElement& element, bool& value);
    bool read(const XmlElement& element, double& value);
    bool read(const XmlElement& element, std::int64_t& value);
    bool read(const XmlElement& element, int& value);
    bool read(const XmlElement& element, Bytes& value) { return read(element, value.count); }
    bool read(const XmlElement& element, Seconds& value) { return read_as<double>(element, value); }
    bool read(const XmlElement& element, Time& value);
    bool read(const XmlElement& element, Share& value);
    static bool read(const XmlElement& element, std::vector<std::string>& values);

    template <class Enum>
    requires std::is_enum_v<Enum>
    bool read(const XmlElement& element, Enum& value) { return read_as<int>(element, value); }
    template <class T>
    bool read(const XmlElement& element, std::optional<T>& value) {
        return read_as<T>(element, value);
    }

    // Reads a `Raw`, and converts it to the field's type.
    template <class Raw, class T>
    bool read_as(const XmlElement& element, T& value) {
        Raw raw{};
        if (!read(element, raw)) return false;
        value = static_cast<T>(raw);
        return true;
    }

    bool reject(const XmlElement& element, std::string_view expected);

    std::vector<Child> children_;
    Problems& problems_;
};

// Reads a whole value from `element` with a list of fields.
template <class T, class Fields>
T read_record(const XmlElement& element, Problems& problems, Fields fields) {
    T value{};
    RecordReader reader{element, problems};
    fields(reader, value);
    return value;
}

// The same from a file that a program wrote, where nobody need hear of a bad field.
template <class T, class Fields>
Result<T> parse_record(std::string text, std::string_view root, std::string file, Fields fields) {
    const auto document = XmlDocument::from_disk(std::move(text), root, std::move(file));
    if (!document) return error_of(document);
    Problems problems;
    return read_record<T>(document->root(), problems, fields);
}

}  // namespace divvy
