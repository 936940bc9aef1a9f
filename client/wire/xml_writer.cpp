#include "wire/xml_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "model/text.h"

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
    fmt::format_to(std::back_inserter(text_), "<{}>\n", name);
    open_.emplace_back(name);
}

void XmlWriter::close() {
    const std::string name = std::move(open_.back());
    open_.pop_back();
    indent();
    fmt::format_to(std::back_inserter(text_), "</{}>\n", name);
}

void XmlWriter::field(std::string_view name, std::string_view text) {
    if (text.empty()) return;
    indent();
    fmt::format_to(std::back_inserter(text_), "<{0}>{1}</{0}>\n", name, xml_escape(text));
}

void XmlWriter::field(std::string_view name, std::int64_t number) {
    field(name, std::to_string(number));
}

void XmlWriter::field(std::string_view name, double number) {
    field(name, fmt::format("{:f}", number));
}

void XmlWriter::flag(std::string_view name, bool is_set) {
    if (!is_set) return;
    indent();
    fmt::format_to(std::back_inserter(text_), "<{}/>\n", name);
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
