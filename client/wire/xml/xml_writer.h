// Writing the XML that BOINC's line-by-line readers understand: one element to a line, and empty
// elements as "<tag/>".
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "model/base/units.h"

namespace divvy {

// The result is well formed and on one line. A byte that is not UTF-8 becomes an entity, which
// BOINC reads as that byte.
std::string xml_escape(std::string_view text);

// Mirrors RecordReader, so that one list of fields serves for both reading and writing.
class XmlWriter {
public:
    XmlWriter() = default;
    explicit XmlWriter(std::string_view root) { open(root); }

    void open(std::string_view name);
    void close();

    // Some readers of GUI RPC replies count on every element being there.
    void keep_empty_fields(bool are_kept = true) { keeps_empty_fields_ = are_kept; }

    // Stock managers skip no element whole, and stop reading at a text of 4 kB. So for them, a
    // server's records are written without what `rest` is given, and with long texts cut.
    void abridge(bool is_wanted = true) { is_abridged_ = is_wanted; }

    // Empty text is left out by the first, unless such fields are kept.
    void field(std::string_view name, std::string_view value);
    void text(std::string_view name, std::string_view value);
    void label(std::string_view name, std::string_view value, std::size_t /*longest*/ = 0) {
        field(name, value);
    }
    void label(std::string_view name, const std::vector<std::string>& texts) { field(name, texts); }

    void field(std::string_view name, std::int64_t number);
    void field(std::string_view name, double number);
    void field(std::string_view name, int number) { field(name, std::int64_t{number}); }
    void field(std::string_view name, Bytes bytes) { field(name, bytes.count); }
    void field(std::string_view name, Seconds seconds) { field(name, seconds.count()); }
    void field(std::string_view name, Time time) { field(name, time.time_since_epoch()); }
    void field(std::string_view name, Share share) { field(name, share.fraction()); }

    template <class Enum>
    requires std::is_enum_v<Enum>
    void field(std::string_view name, Enum value) { field(name, static_cast<int>(value)); }

    template <class T>
    void field(std::string_view name, const std::optional<T>& value) {
        if (value) field(name, *value);
    }

    void field(std::string_view name, const std::vector<std::string>& texts) {
        for (const std::string& text : texts) field(name, text);
    }

    // "<name/>" if set, and otherwise nothing.
    void flag(std::string_view name, bool is_set);

    // Signed text or foreign XML, unescaped and unindented on lines of its own.
    void verbatim(std::string_view name, std::string_view text);

    // In a CDATA block that nothing in the text can end early, even for a reader that looks only
    // for the closing tag.
    void block(std::string_view name, std::string_view text);

    // Whole lines of XML.
    void rest(std::string_view xml);

    void ignore(std::initializer_list<std::string_view> /*names*/) {}

    template <class T, class Fields>
    void record(std::string_view name, const T& value, Fields fields) {
        open(name);
        fields(*this, value);
        close();
    }

    template <class T, class Fields>
    void record(std::string_view name, const std::optional<T>& value, Fields fields) {
        if (value) record(name, *value, fields);
    }

    template <class T, class Fields>
    void record(std::string_view name, const std::vector<T>& values, Fields fields) {
        for (const T& value : values) record(name, value, fields);
    }

    template <class Key, class T, class Order, class Fields>
    void record(std::string_view name, const std::map<Key, T, Order>& values, Fields fields) {
        for (const auto& entry : values) record(name, entry, fields);
    }

    void reserve(std::size_t more) { text_.reserve(text_.size() + more); }

    // What was written between two positions can be written again, at the same depth.
    std::size_t position() const { return text_.size(); }
    void repeat(std::size_t begin, std::size_t end) { text_.append(text_, begin, end - begin); }

    // Closes what is open and gives up the text.
    std::string finish();

private:
    void indent();
    void element(std::string_view name, std::string_view content);

    std::string text_;
    std::vector<std::string> open_;
    bool keeps_empty_fields_ = false;
    bool is_abridged_ = false;
};

template <class T, class Fields>
std::string record_text(std::string_view root, const T& value, Fields fields) {
    XmlWriter out{root};
    fields(out, value);
    return out.finish();
}

}  // namespace divvy
