#include "wire/xml/xml_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iterator>

#include "model/base/text.h"
#include "wire/xml/xml.h"

namespace divvy {

namespace {

// Stock BOINC's readers compare a text that they have no use for with the tags that they expect. It
// could then end a record, be a flag, or begin a part whose end never comes.
bool could_pass_for_tag(std::string_view text) {
    constexpr auto parts = std::to_array<std::string_view>(
        {"active_task", "coproc", "file_ref", "gui_url", "gui_urls", "job_keywords",
         "rsc_backoff_interval", "rsc_backoff_time"});
    if (text.size() < 2) return false;
    if (text.front() != '/' && text.back() != '/')
        return std::ranges::find(parts, text) != parts.end();
    return text.substr(1, text.size() - 2).find_first_of("/.:") == std::string_view::npos;
}

void add_entity(std::string& text, unsigned char byte) {
    text += fmt::format("&#{};", int{byte});
}

}  // namespace

std::string xml_escape(std::string_view text) {
    std::string escaped;
    while (!text.empty()) {
        const char c = text.front();
        const std::size_t length = utf8_length(text);
        if (c == '<' || c == '>' || c == '&') {
            escaped += c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;";
        } else if (length == 0 || c == '\t' || c == '\n' || c == '\r') {
            add_entity(escaped, c);
        } else if (static_cast<unsigned char>(c) < ' ') {
            // XML cannot hold other control characters, and one of them ends a GUI RPC message.
            escaped += ' ';
        } else {
            escaped += text.substr(0, length);
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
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
    constexpr std::size_t longest_for_managers = 4000;
    if (is_abridged_ && value.size() > longest_name &&
        !is_plain_name(value, longest_for_managers)) {
        return element(name, xml_escape(plain_name(value, longest_for_managers)));
    }
    if (could_pass_for_tag(value) && utf8_length(value) == 1) {
        std::string disguised;
        add_entity(disguised, std::max(value.front(), ' '));
        return element(name, disguised + xml_escape(value.substr(1)));
    }
    const bool is_plain = std::ranges::none_of(value, [](unsigned char c) {
        return c < ' ' || c > '~' || c == '<' || c == '>' || c == '&';
    });
    is_plain ? element(name, value) : element(name, xml_escape(value));
}

void XmlWriter::field(std::string_view name, std::int64_t number) {
    std::array<char, 24> digits{};
    element(name, {digits.data(),
                   std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr});
}

void XmlWriter::field(std::string_view name, double number) {
    if (number == 0 || std::isnan(number)) return element(name, "0.000000");
    number = std::clamp(number, -largest_number, largest_number);
    std::array<char, 112> digits;  // enough for the largest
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
    std::string safe = replace_all(printable_lines(text), "]]>", "]] >");
    safe = replace_all(safe, fmt::format("</{}>", name), fmt::format("< /{}>", name));

    rest(fmt::format("<{0}><![CDATA[\n{1}\n]]></{0}>", name, safe));
}

void XmlWriter::rest(std::string_view xml) {
    if (is_abridged_ || trim(xml).empty()) return;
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
