#include "wire/xml/xml_edit.h"

#include <fmt/core.h>

#include <iterator>
#include <optional>

#include "model/base/text.h"
#include "wire/xml/xml_writer.h"

namespace divvy {
namespace {

std::size_t line_start(std::string_view source, std::size_t at) {
    return source.substr(0, at).rfind('\n') + 1;
}

// The white space before `at`, if nothing else comes before it on its line.
std::optional<std::string> indent_at(std::string_view source, std::size_t at) {
    const std::size_t start = line_start(source, at);
    const std::string_view before = source.substr(start, at - start);
    return trim(before).empty() ? std::optional{std::string{before}} : std::nullopt;
}

std::string with_content(std::string source, const XmlElement& element, std::string_view content) {
    const TextSpan span = element.outer_span();
    return source.replace(span.begin, span.end - span.begin,
                          fmt::format("<{0}>{1}</{0}>", element.name(), content));
}

}  // namespace

std::string with_text(std::string source, const XmlElement& element, std::string_view text) {
    const std::vector<TextSpan> spans = element.text_spans();
    if (spans.empty()) {
        return with_content(std::move(source), element,
                            xml_escape(text) + std::string{trim(element.inner())});
    }
    for (auto span = spans.rbegin(); span != spans.rend(); ++span) {
        const bool is_first = std::next(span) == spans.rend();
        source.replace(span->begin, span->end - span->begin, is_first ? xml_escape(text) : "");
    }
    return source;
}

std::string with_child(std::string source, const XmlElement& parent,
                       const std::vector<std::string>& lines) {
    const std::string newline = contains(source, "\r\n") ? "\r\n" : "\n";
    const std::string outer = indent_at(source, parent.outer_span().begin).value_or("");
    std::string level = outer.empty() ? "  " : outer;
    if (outer.size() > 2 && !outer.starts_with('\t')) level = outer.substr(0, 4);
    for (const XmlElement& sibling : parent.children()) {
        const std::string indent = indent_at(source, sibling.outer_span().begin).value_or("");
        if (indent.size() > outer.size()) level = indent.substr(outer.size());
    }
    std::string block;
    for (const std::string& line : lines) {
        block.append(outer).append(level).append(replace_all(line, "\t", level)).append(newline);
    }

    if (parent.is_self_closing()) {
        return with_content(std::move(source), parent, newline + block + outer);
    }
    const std::size_t closing_tag = parent.inner_span().end;
    if (indent_at(source, closing_tag))
        return source.insert(line_start(source, closing_tag), block);
    return source.insert(closing_tag, newline + block + outer);
}

std::string without(std::string source, const XmlElement& element) {
    TextSpan span = element.outer_span();
    const std::size_t next = source.find_first_not_of(" \t\r", span.end);
    if (indent_at(source, span.begin) && next != std::string::npos && source[next] == '\n') {
        span = {line_start(source, span.begin), next + 1};
    }
    return source.erase(span.begin, span.end - span.begin);
}

}  // namespace divvy
