#include "wire/xml.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>
#include <pugixml.hpp>
#include <sstream>

#include "model/text.h"
#include "wire/xml_tags.h"

namespace divvy {

// The tree is parsed without any change to the length of its text, so its offsets are the
// source's.
struct XmlSource {
    std::string file;
    std::string text;
    std::string masked;  // `text` with its stray brackets blanked out
    std::vector<std::size_t> line_starts;
    pugi::xml_document tree;

    XmlSource(std::string file_name, std::string source)
        : file{std::move(file_name)}, text{std::move(source)}, masked{text}, line_starts{0} {
        for (std::size_t at = text.find('\n'); at != std::string::npos;
             at = text.find('\n', at + 1)) {
            line_starts.push_back(at + 1);
        }
    }

    pugi::xml_parse_result parse() {
        return tree.load_buffer(masked.data(), masked.size(),
                                pugi::parse_cdata | pugi::parse_comments, pugi::encoding_utf8);
    }

    int line_at(std::size_t offset) const {
        return static_cast<int>(std::ranges::upper_bound(line_starts, offset) -
                                line_starts.begin());
    }

    tl::unexpected<Problem> error_at(std::size_t offset, std::string cause) const {
        return tl::unexpected<Problem>{
            Problem{Severity::error, file, line_at(offset), std::move(cause)}};
    }

    std::string_view slice(TextSpan span) const {
        return std::string_view{text}.substr(span.begin, span.end - span.begin);
    }
};

namespace {

TextSpan value_span(pugi::xml_node node) {
    const auto begin = static_cast<std::size_t>(node.offset_debug());
    return {begin, begin + std::strlen(node.value())};
}

std::size_t start_of(pugi::xml_node element) {
    return static_cast<std::size_t>(element.offset_debug()) - 1;
}

std::optional<char> entity_value(std::string_view name) {
    if (name == "lt") return '<';
    if (name == "gt") return '>';
    if (name == "amp") return '&';
    if (name == "quot") return '"';
    if (name == "apos") return '\'';
    if (!name.starts_with('#')) return std::nullopt;
    const bool hex = name.starts_with("#x");
    name.remove_prefix(hex ? 2 : 1);
    unsigned char byte = 0;
    const auto [end, error] = std::from_chars(name.begin(), name.end(), byte, hex ? 16 : 10);
    if (error != std::errc{} || end != name.end()) return std::nullopt;
    return static_cast<char>(byte);
}

// pugixml says only that tags do not match, and only where it noticed.
tl::unexpected<Problem> syntax_error(const XmlSource& source,
                                     const pugi::xml_parse_result& result) {
    const std::vector<std::size_t> strays = stray_brackets(source.text);
    const auto noticed = static_cast<std::size_t>(result.offset);
    const auto after = std::ranges::upper_bound(strays, noticed);
    if (result.status != pugi::status_end_element_mismatch || after == strays.begin()) {
        return source.error_at(noticed, lower_case(result.description()));
    }
    const std::size_t at = *std::prev(after);
    const std::string_view name = tag_name_at(source.text, at);
    return source.error_at(at, source.text[at + 1] == '/'
                                   ? fmt::format("</{}> closes no open element", name)
                                   : fmt::format("<{}> is not closed", name));
}

}  // namespace

std::string xml_unescape(std::string_view text) {
    constexpr std::size_t longest_entity = 8;
    std::string plain;
    for (std::size_t at = text.find('&'); at != std::string_view::npos; at = text.find('&')) {
        const auto name = between(text.substr(at, longest_entity), "&", ";");
        const std::optional<char> value = name ? entity_value(*name) : std::nullopt;
        plain.append(text.substr(0, at)).push_back(value.value_or('&'));
        text.remove_prefix(at + (value ? name->size() + 2 : 1));
    }
    return plain.append(text);
}

std::string_view XmlElement::name() const {
    return pugi::xml_node{node_}.name();
}

bool XmlElement::is(std::string_view expected) const {
    return equal_ignoring_case(name(), expected);
}

std::vector<XmlElement> XmlElement::children() const {
    std::vector<XmlElement> elements;
    for (const pugi::xml_node node : pugi::xml_node{node_}) {
        if (node.type() == pugi::node_element)
            elements.emplace_back(source_, node.internal_object());
    }
    return elements;
}

std::vector<XmlElement> XmlElement::children(std::string_view child_name) const {
    std::vector<XmlElement> elements = children();
    std::erase_if(elements, [&](const XmlElement& each) { return !each.is(child_name); });
    return elements;
}

XmlElement XmlElement::child(std::string_view child_name) const {
    const std::vector<XmlElement> elements = children(child_name);
    return elements.empty() ? XmlElement{} : elements.back();
}

std::string XmlElement::attribute(const char* attribute_name) const {
    return xml_unescape(pugi::xml_node{node_}.attribute(attribute_name).value());
}

std::string XmlElement::text() const {
    std::string result;
    for (const pugi::xml_node node : pugi::xml_node{node_}) {
        if (node.type() == pugi::node_pcdata)
            result += xml_unescape(source_->slice(value_span(node)));
        if (node.type() == pugi::node_cdata) result += node.value();
    }
    return std::string{trim(result)};
}

// pugixml knows only where a node starts. An element ends where its last descendant does, plus one
// closing tag for each level between them.
TextSpan XmlElement::outer_span() const {
    const std::string& text = source_->masked;
    pugi::xml_node last{node_};
    int open_tags = 0;
    for (; !last.last_child().empty(); last = last.last_child()) ++open_tags;
    std::size_t end = 0;
    if (last.type() == pugi::node_element) {
        end = text.find('>', start_of(last)) + 1;
        if (text[end - 2] != '/') ++open_tags;
    } else {
        end = value_span(last).end;
    }
    for (; open_tags > 0; --open_tags) end = text.find('>', text.find("</", end)) + 1;
    return {start_of(pugi::xml_node{node_}), end};
}

TextSpan XmlElement::inner_span() const {
    const TextSpan whole = outer_span();
    const std::size_t begin = source_->masked.find('>', whole.begin) + 1;
    return {begin, begin == whole.end ? begin : source_->masked.rfind("</", whole.end - 2)};
}

std::vector<TextSpan> XmlElement::text_spans() const {
    std::vector<TextSpan> spans;
    for (const pugi::xml_node node : pugi::xml_node{node_}) {
        if (node.type() != pugi::node_pcdata && node.type() != pugi::node_cdata) continue;
        const std::string_view text = trim(source_->slice(value_span(node)));
        if (text.empty()) continue;
        const auto begin = static_cast<std::size_t>(text.data() - source_->text.data());
        spans.push_back({begin, begin + text.size()});
    }
    return spans;
}

std::string_view XmlElement::outer() const {
    return node_ == nullptr ? std::string_view{} : source_->slice(outer_span());
}

std::string_view XmlElement::inner() const {
    return node_ == nullptr ? std::string_view{} : source_->slice(inner_span());
}

int XmlElement::line() const {
    return source_->line_at(start_of(pugi::xml_node{node_}));
}

Problem XmlElement::problem(Severity severity, std::string cause) const {
    return {severity, source_->file, line(), std::move(cause)};
}

XmlDocument::Loaded XmlDocument::from_user(std::string_view bytes, std::string_view root,
                                           std::string file) {
    // Offsets must be those of UTF-8 text, so pugixml first decodes any other encoding.
    pugi::xml_document decoded;
    const pugi::xml_parse_result decoding = decoded.load_buffer(
        bytes.data(), bytes.size(),
        pugi::parse_fragment | pugi::parse_ws_pcdata | pugi::parse_comments | pugi::parse_cdata);
    std::ostringstream utf8;
    if (decoding.encoding == pugi::encoding_utf8) {
        utf8 << bytes;
    } else {
        decoded.print(utf8, "", pugi::format_raw | pugi::format_no_escapes);
    }

    auto source = std::make_shared<XmlSource>(std::move(file), utf8.str());
    if (const pugi::xml_parse_result result = source->parse(); !result) {
        return syntax_error(*source, result);
    }
    if (!decoding) return source->error_at(source->text.size(), lower_case(decoding.description()));
    const std::vector<XmlElement> roots =
        XmlElement{source.get(), source->tree.internal_object()}.children();
    if (roots.size() > 1 && roots.front().is(root)) {
        return source->error_at(roots[1].outer_span().begin,
                                fmt::format("<{}> belongs inside <{}>", roots[1].name(), root));
    }
    if (!roots.front().is(root)) {
        return source->error_at(
            roots.front().outer_span().begin,
            fmt::format("<{}> belongs inside <{}>", roots.front().name(), root));
    }
    return with_root(source, root);
}

XmlDocument::Loaded XmlDocument::from_boinc(std::string text, std::string_view root,
                                            std::string file) {
    auto source = std::make_shared<XmlSource>(std::move(file), std::move(text));
    std::ranges::replace(source->masked, '\0', '_');
    for (const std::size_t at : stray_brackets(source->text)) source->masked[at] = '_';
    const pugi::xml_parse_result result = source->parse();
    if (!result && result.status != pugi::status_no_document_element) {
        return source->error_at(result.offset, lower_case(result.description()));
    }
    return with_root(source, root);
}

XmlDocument::Loaded XmlDocument::with_root(std::shared_ptr<const XmlSource> source,
                                           std::string_view root) {
    const XmlElement element = XmlElement{source.get(), source->tree.internal_object()}.child(root);
    if (!element) {
        return source->error_at(source->text.size(),
                                fmt::format("it ends without a whole <{}> element", root));
    }
    return XmlDocument{std::move(source), element};
}

const std::string& XmlDocument::text() const {
    return source_->text;
}

}  // namespace divvy
