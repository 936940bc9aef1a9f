#include "wire/xml/xml_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>

#include "model/base/text.h"

namespace divvy {

std::string xml_escape(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        switch (c) {
            case '<': escaped += "&lt;"; break;
            case '>': escaped += "&gt;"; break;
            case '&': escaped += "&amp;"; break;
            case '\t':
            case '\n':
            case '\r': escaped += fmt::format("&#{};", static_cast<int>(c)); break;
            // XML cannot hold other control characters, and one of them ends a GUI RPC message.
            default: escaped += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
        }
    }
    return escaped;
}

void XmlWriter::open(std::string_view name) {
    indent();
    text_.append("<").append(name).append(">\n");
    open_.emplace_back(name);
}

void XmlWriter::close() {
    const std::string name = std::move(open_.back());
    open_.pop_back();
    indent();
    text_.append("</").append(name).append(">\n");
}

// Long replies spend their time here, so the line is put together in place.
void XmlWriter::element(std::string_view name, std::string_view content) {
    const std::size_t margin = open_.size() > 1 ? 4 * (open_.size() - 1) : 0;
    const std::size_t start = text_.size() + margin;
    text_.append(margin + 2 * name.size() + content.size() + 6, ' ');
    char* at = text_.data() + start;
    *at++ = '<';
    at += name.copy(at, name.size());
    *at++ = '>';
    at += content.copy(at, content.size());
    *at++ = '<';
    *at++ = '/';
    at += name.copy(at, name.size());
    *at++ = '>';
    *at = '\n';
}

void XmlWriter::field(std::string_view name, std::string_view value) {
    if (keeps_empty_fields_ || !value.empty()) text(name, value);
}

void XmlWriter::text(std::string_view name, std::string_view value) {
    const bool is_plain = std::ranges::none_of(
        value, [](unsigned char c) { return c < ' ' || c == '<' || c == '>' || c == '&'; });
    is_plain ? element(name, value) : element(name, xml_escape(value));
}

void XmlWriter::field(std::string_view name, std::int64_t number) {
    std::array<char, 24> digits{};
    element(name, {digits.data(),
                   std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr});
}

void XmlWriter::field(std::string_view name, double number) {
    if (number == 0) return element(name, "0.000000");
    std::array<char, 320> digits;  // enough for the largest
    char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), number,
                                    std::chars_format::fixed, 6)
                          .ptr;
    element(name, {digits.data(), end});
}

void XmlWriter::flag(std::string_view name, bool is_set) {
    if (!is_set) return;
    indent();
    text_.append("<").append(name).append("/>\n");
}

void XmlWriter::verbatim(std::string_view name, std::string_view text) {
    if (text.empty()) return;
    fmt::format_to(std::back_inserter(text_), "<{0}>\n{1}\n</{0}>\n", name, text);
}

void XmlWriter::block(std::string_view name, std::string_view text) {
    std::string safe = replace_all(std::string{text}, "]]>", "]] >");
    safe = replace_all(safe, fmt::format("</{}>", name), fmt::format("< /{}>", name));
    std::ranges::replace_if(
        safe, [](unsigned char c) { return c < ' ' && c != '\n'; }, ' ');
    rest(fmt::format("<{0}><![CDATA[\n{1}\n]]></{0}>", name, safe));
}

void XmlWriter::rest(std::string_view xml) {
    if (trim(xml).empty()) return;
    indent();
    text_.append(trim(xml)).push_back('\n');
}

std::string XmlWriter::finish() {
    while (!open_.empty()) close();
    return std::move(text_);
}

// The root's children stay at the margin, as in stock BOINC's files.
void XmlWriter::indent() {
    if (open_.size() > 1) text_.append(4 * (open_.size() - 1), ' ');
}

}  // namespace divvy
