#include "wire/xml/salvage.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/text.h"
#include "wire/xml/xml.h"
#include "wire/xml/xml_tags.h"

namespace divvy {
namespace {

std::size_t next_beginning(std::string_view text, const BeginsRecord& begins_record) {
    for (std::size_t at = text.find('<', 1); at != std::string_view::npos;
         at = text.find('<', at + 1)) {
        const std::string_view name = tag_name_at(text, at);
        const bool is_at_margin = text[at - 1] == '\n' || text[at - 1] == '\0';
        if (!name.empty() && text[at + 1] != '/' && begins_record(name, is_at_margin)) return at;
    }
    return text.size();
}

// An element is either a field, with text alone, or a record, with elements alone.
bool is_whole_element(std::string_view text) {
    const auto document =
        XmlDocument::from_disk(fmt::format("<{0}>{1}</{0}>", salvage_root, text), salvage_root, "");
    if (!document || document->root().children().size() != 1) return false;
    const XmlElement element = document->root().children().front();
    return element.children().empty() || !element.loose_text();
}

// Empty unless `text` begins with a whole one.
std::string_view first_element(std::string_view text) {
    if (!text.starts_with('<') || tag_name_at(text, 0).empty()) return {};
    const std::string_view first_tag = text.substr(0, text.find('>') + 1);
    if (first_tag.ends_with("/>")) return is_whole_element(first_tag) ? first_tag : "";
    const std::string closing_tag = fmt::format("</{}>", tag_name_at(text, 0));
    const std::size_t end = text.find(closing_tag);
    if (end == std::string_view::npos) return {};
    text = text.substr(0, end + closing_tag.size());
    return is_whole_element(text) ? text : "";
}

void add_pieces(std::string_view stretch, std::vector<Piece>& pieces) {
    for (stretch = trim(stretch); !stretch.empty(); stretch = trim(stretch)) {
        const std::string_view element = first_element(stretch);
        if (element.empty()) return pieces.push_back({"", stretch});
        pieces.push_back({tag_name_at(element, 0), element});
        stretch.remove_prefix(element.size());
    }
}

}  // namespace

std::vector<Piece> pieces_of(std::string_view text, std::string_view root,
                             const BeginsRecord& begins_record) {
    const std::string opening_tag = fmt::format("<{}>", root);
    const std::string closing_tag = fmt::format("</{}>", root);
    text = trim(text);
    if (text.starts_with("<?xml")) text = trim(text.substr(skip_markup(text, 0)));
    if (text.starts_with(opening_tag)) text.remove_prefix(opening_tag.size());
    const bool has_end = text.ends_with(closing_tag);
    if (has_end) text.remove_suffix(closing_tag.size());

    std::vector<Piece> pieces;
    while (!text.empty()) {
        const std::size_t length = next_beginning(text, begins_record);
        add_pieces(text.substr(0, length), pieces);
        text.remove_prefix(length);
    }
    if (!has_end) pieces.emplace_back();
    return pieces;
}

std::string sound_part(std::string_view text, std::string_view root,
                       const BeginsRecord& begins_record) {
    std::string content;
    for (const Piece& piece : pieces_of(text, root, begins_record)) {
        if (!piece.name.empty()) content.append(piece.text).push_back('\n');
    }
    return fmt::format("<{0}>\n{1}</{0}>\n", root, content);
}

std::string sound_beginning(std::string_view text, std::string_view root) {
    return sound_part(text, root, [](std::string_view, bool) { return false; });
}

}  // namespace divvy
