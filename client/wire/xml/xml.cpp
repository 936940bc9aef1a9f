#include "wire/xml/xml.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <iterator>
#include <limits>
#include <optional>
#include <pugixml.hpp>
#include <sstream>

#include "model/base/result.h"
#include "model/base/text.h"
#include "wire/xml/xml_tags.h"

namespace divvy {

// The tree is parsed without any change to the length of its text, so its offsets are the
// source's.
struct XmlSource {
    static constexpr std::size_t block_length = 512;

    std::string file;
    std::string text;
    std::string mended;              // `text` as it is parsed, where that differs
    std::vector<int> line_of_block;  // the line in which each `block_length` bytes begin
    pugi::xml_document tree;

    XmlSource(std::string file_name, std::string source)
        : file{std::move(file_name)}, text{std::move(source)} {
        int line = 1;
        for (std::size_t at = 0; at <= text.size(); at += block_length) {
            line_of_block.push_back(line);
            line += line_ends_in(at, block_length);
        }
    }

    int line_ends_in(std::size_t begin, std::size_t length) const {
        const std::string_view part = std::string_view{text}.substr(begin, length);
        int count = 0;
        for (std::size_t at = part.find('\n'); at != std::string::npos;
             at = part.find('\n', at + 1))
            ++count;
        return count;
    }

    const std::string& markup() const { return mended.empty() ? text : mended; }

    pugi::xml_parse_result parse() {
        return tree.load_buffer(markup().data(), markup().size(),
                                pugi::parse_cdata | pugi::parse_comments | pugi::parse_fragment,
                                pugi::encoding_utf8);
    }

    int line_at(std::size_t offset) const {
        offset = std::min(offset, text.size());
        const std::size_t in_block = offset % block_length;
        return line_of_block[offset / block_length] + line_ends_in(offset - in_block, in_block);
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

bool is_beyond_xml(char c) {
    return static_cast<unsigned char>(c) < ' ' && c != '\t' && c != '\n' && c != '\r';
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
    const char* const end = name.data() + name.size();
    const auto [stop, error] = std::from_chars(name.data(), end, byte, hex ? 16 : 10);
    if (error != std::errc{} || stop != end) return std::nullopt;
    return static_cast<char>(byte);
}

// pugixml says only that tags do not match, and only where it noticed.
tl::unexpected<Problem> syntax_error(const XmlSource& source,
                                     const pugi::xml_parse_result& result) {
    const std::vector<std::size_t> strays = stray_brackets(source.markup());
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

std::optional<tl::unexpected<Problem>> excess_in(XmlSource& source, int most_elements) {
    struct Counter : pugi::xml_tree_walker {
        int room = 0;
        pugi::xml_node last;

        bool for_each(pugi::xml_node& node) override {
            last = node;
            return node.type() != pugi::node_element || (depth() < deepest_nesting && --room >= 0);
        }
    } counter;
    counter.room = most_elements;
    if (source.tree.traverse(counter)) return std::nullopt;
    return source.error_at(
        start_of(counter.last),
        counter.room < 0
            ? fmt::format("it has more than the limit of {} elements", most_elements)
            : fmt::format("elements are nested deeper than the limit of {}", deepest_nesting));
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

XmlElement XmlElement::parent() const {
    return {source_, pugi::xml_node{node_}.parent().internal_object()};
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

std::vector<std::string_view> XmlElement::attribute_names() const {
    std::vector<std::string_view> names;
    for (const pugi::xml_attribute each : pugi::xml_node{node_}.attributes())
        names.emplace_back(each.name());
    return names;
}

std::string XmlElement::text() const {
    const pugi::xml_node first = pugi::xml_node{node_}.first_child();
    if (first.type() == pugi::node_pcdata && first.next_sibling().empty()) {
        const std::string_view only = trim(source_->slice(value_span(first)));
        if (std::ranges::none_of(only, [](char c) { return c == '&' || is_beyond_xml(c); }))
            return std::string{only};
    }
    std::string result;
    for (const pugi::xml_node node : pugi::xml_node{node_}) {
        if (node.type() == pugi::node_pcdata)
            result += xml_unescape(source_->slice(value_span(node)));
        if (node.type() == pugi::node_cdata) result += node.value();
    }
    std::ranges::replace_if(result, is_beyond_xml, ' ');
    return std::string{trim(result)};
}

// pugixml knows only where a node starts. An element ends where its last descendant does, plus one
// closing tag for each level between them.
TextSpan XmlElement::outer_span() const {
    const std::string& text = source_->markup();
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
    const std::size_t begin = source_->markup().find('>', whole.begin) + 1;
    return {begin, begin == whole.end ? begin : source_->markup().rfind("</", whole.end - 2)};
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

std::optional<std::size_t> XmlElement::loose_text() const {
    const pugi::xml_node loose = pugi::xml_node{node_}.find_child(
        [](pugi::xml_node child) { return child.type() == pugi::node_pcdata; });
    if (loose.empty()) return std::nullopt;
    return static_cast<std::size_t>(trim(source_->slice(value_span(loose))).data() -
                                    source_->text.data());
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
    if (bytes.size() > longest_user_file) {
        return XmlSource{std::move(file), ""}.error_at(
            0, fmt::format("it is longer than the limit of {} MiB", longest_user_file >> 20));
    }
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
    pugi::xml_parse_result result = source->parse();
    if (result.status == pugi::status_end_element_mismatch) {
        source->mended = with_lower_case_tags(source->text);
        result = source->parse();
    }
    if (!result) return syntax_error(*source, result);
    if (!decoding && decoding.encoding != pugi::encoding_utf8)
        return source->error_at(source->text.size(), lower_case(decoding.description()));
    if (const auto excess = excess_in(*source, most_user_elements)) return *excess;
    const std::vector<XmlElement> roots =
        XmlElement{source.get(), source->tree.internal_object()}.children();
    if (roots.empty()) return source->error_at(source->text.size(), "no document element found");
    if (roots.size() > 1 || !roots.front().is(root)) {
        const XmlElement& outsider = roots[roots.front().is(root) ? 1 : 0];
        return source->error_at(outsider.outer_span().begin,
                                fmt::format("<{}> belongs inside <{}>", outsider.name(), root));
    }
    return with_root(source, root);
}

XmlDocument::Loaded XmlDocument::from_boinc(std::string text, std::string_view root,
                                            std::string file) {
    auto source = std::make_shared<XmlSource>(std::move(file), std::move(text));
    const std::vector<std::size_t> strays = stray_brackets(source->text);
    if (!strays.empty() || source->text.find('\0') != std::string::npos) {
        source->mended = source->text;
        std::ranges::replace(source->mended, '\0', '_');
        for (const std::size_t at : strays) source->mended[at] = '_';
    }
    if (const pugi::xml_parse_result result = source->parse(); !result)
        return source->error_at(result.offset, lower_case(result.description()));
    if (const auto excess = excess_in(*source, std::numeric_limits<int>::max())) return *excess;
    return with_root(source, root);
}

XmlDocument::Loaded XmlDocument::from_server(std::string text, std::string_view root,
                                             std::string file) {
    std::string excess;
    if (text.size() > longest_reply) {
        excess = fmt::format("it is longer than the limit of {} MiB", longest_reply >> 20);
    } else if (std::ranges::count(text, '<') > most_reply_tags) {
        excess = fmt::format("it has more than the limit of {} tags", most_reply_tags);
    }
    if (!excess.empty()) return XmlSource{std::move(file), ""}.error_at(0, excess);
    return from_boinc(std::move(text), root, std::move(file));
}

XmlDocument::Loaded XmlDocument::from_disk(std::string text, std::string_view root,
                                           std::string file) {
    if (const std::size_t zero = text.find('\0'); zero != std::string::npos) {
        return XmlSource{std::move(file), std::move(text)}.error_at(
            zero, "a part of it was never written");
    }
    Loaded document = from_boinc(std::move(text), root, std::move(file));
    if (!document) return document;
    const XmlElement whole = document->root();
    std::optional<std::size_t> damage = whole.loose_text();
    if (const std::size_t end = whole.outer_span().end;
        !damage && document->text().find("</", end) != std::string::npos)
        damage = end;
    if (damage) return document->source_->error_at(*damage, "it is damaged here");
    return document;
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

tl::unexpected<std::string> error_of(const XmlDocument::Loaded& document) {
    return failure("{}", document.error().text());
}

}  // namespace divvy
