// Reading XML, with the line and the exact source text of each element.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "model/base/problem.h"

namespace pugi {
struct xml_node_struct;
}

namespace divvy {

struct XmlSource;

// The longest file that users are known to edit has 26 kB and 200 elements, and none nests deeper
// than 6.
inline constexpr std::size_t longest_user_file = 1 << 20;
inline constexpr int most_user_elements = 10'000;
inline constexpr int deepest_nesting = 64;

// Numbers are read and written within this, so that their sums and products stay finite, and their
// digits fit stock BOINC's buffers.
inline constexpr double largest_number = 1e100;

// Memory grows with the number of tags, and a few kilobytes of gzip can hold millions. A reply with
// 10,000 tasks has about 600,000, in 15 MB.
inline constexpr std::size_t longest_reply = 32 << 20;
inline constexpr int most_reply_tags = 1'000'000;

struct TextSpan {
    std::size_t begin = 0;
    std::size_t end = 0;
};

// A handle that is valid while its document lives. A null one has no name, text or children.
// Names compare without regard to case.
class XmlElement {
public:
    XmlElement() = default;
    XmlElement(const XmlSource* source, pugi::xml_node_struct* node)
        : source_{source}, node_{node} {}

    explicit operator bool() const { return node_ != nullptr; }

    std::string_view name() const;
    bool is(std::string_view expected) const;

    // The parent of the root has no name, and holds the text outside it.
    XmlElement parent() const;

    std::vector<XmlElement> children() const;
    std::vector<XmlElement> children(std::string_view child_name) const;

    // The last child of that name, as in BOINC.
    XmlElement child(std::string_view child_name) const;

    std::string attribute(const char* attribute_name) const;
    std::vector<std::string_view> attribute_names() const;

    // Its own text without comments, entities or surrounding white space. A control character that
    // XML cannot hold is read as a space.
    std::string text() const;

    // Where in the source the element, its content and each run of its text lie.
    TextSpan outer_span() const;
    TextSpan inner_span() const;
    std::vector<TextSpan> text_spans() const;

    std::string_view outer() const;
    std::string_view inner() const;
    bool is_self_closing() const { return outer().ends_with("/>"); }

    // Where its own text begins, if it has any. In a record that is a sign of damage, since a tag
    // without its partner is read as text.
    std::optional<std::size_t> loose_text() const;

    int line() const;
    Problem problem(Severity severity, std::string cause) const;

private:
    const XmlSource* source_ = nullptr;
    pugi::xml_node_struct* node_ = nullptr;
};

class XmlDocument {
public:
    using Loaded = tl::expected<XmlDocument, Problem>;

    // A file that a person edits, in any encoding that XML allows. It must be well formed.
    static Loaded from_user(std::string_view bytes, std::string_view root, std::string file);

    // Text that a BOINC program wrote. Markup that is not well formed is read as text.
    static Loaded from_boinc(std::string text, std::string_view root, std::string file);

    // The same from the network, within the limits on a reply.
    static Loaded from_server(std::string text, std::string_view root, std::string file);

    // The same from a file of the client's. It is refused if it has the zeros that a power cut
    // leaves, loose text in its root, or closing tags after that.
    static Loaded from_disk(std::string text, std::string_view root, std::string file);

    XmlElement root() const { return root_; }

    // The source, in UTF-8.
    const std::string& text() const;

private:
    XmlDocument(std::shared_ptr<const XmlSource> source, XmlElement root)
        : source_{std::move(source)}, root_{root} {}

    static Loaded with_root(std::shared_ptr<const XmlSource> source, std::string_view root);

    std::shared_ptr<const XmlSource> source_;
    XmlElement root_;
};

// Passes on why a document could not be read, as "file:line: cause".
tl::unexpected<std::string> error_of(const XmlDocument::Loaded& document);

// BOINC writes each byte above 127 as an entity of its own, so "&#195;&#169;" is one "é".
std::string xml_unescape(std::string_view text);

}  // namespace divvy
