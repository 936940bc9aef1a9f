#include "wire/xml/well_formed.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <vector>

#include "model/base/text.h"
#include "wire/xml/xml.h"
#include "wire/xml/xml_tags.h"
#include "wire/xml/xml_writer.h"

namespace divvy {
namespace {

// Namespaces are left out, as nothing declares them.
bool is_usable_name(std::string_view name) {
    constexpr std::size_t longest_tag_name = 100;
    return !name.empty() && name.size() <= longest_tag_name && !contains(name, ":");
}

// Whether `text` begins with an entity that both XML and BOINC know.
bool starts_with_entity(std::string_view text) {
    constexpr std::size_t longest_entity = 10;
    const std::string_view name = between(text.substr(0, longest_entity), "&", ";").value_or("");
    if (name == "lt" || name == "gt" || name == "amp" || name == "quot" || name == "apos")
        return true;
    if (!name.starts_with('#')) return false;
    const bool is_hex = name.starts_with("#x");
    const char* const end = name.data() + name.size();
    int code = 0;
    if (std::from_chars(name.data() + (is_hex ? 2 : 1), end, code, is_hex ? 16 : 10).ptr != end)
        return false;
    return code == '\t' || code == '\n' || code == '\r' || (code >= ' ' && code < 0xD800);
}

// Stock BOINC takes a slash anywhere in a tag for the end of its element.
std::string usable_attributes(std::string_view rest) {
    std::string kept;
    std::set<std::string> names;
    for (std::size_t equals = rest.find('='); equals != std::string_view::npos;
         equals = rest.find('=')) {
        const std::string name{trim(rest.substr(0, equals))};
        rest = trim(rest.substr(equals + 1));
        const std::size_t end = rest.find(rest.substr(0, 1), 1);
        if (end == std::string_view::npos || (rest.front() != '"' && rest.front() != '\'')) break;
        if (!is_usable_name(name) || tag_name_at('<' + name, 0) != name ||
            !names.insert(name).second)
            break;
        const std::string value = xml_escape(xml_unescape(rest.substr(1, end - 1)));
        kept += fmt::format(" {}=\"{}\"", name,
                            replace_all(replace_all(value, "\"", "&quot;"), "/", "&#47;"));
        rest.remove_prefix(end + 1);
    }
    return kept;
}

class Rewriter {
public:
    Rewriter(std::string_view xml, std::span<const std::string_view> reserved)
        : xml_{xml}, reserved_{reserved}, strays_{stray_brackets(xml)} {}

    std::string run() && {
        for (std::size_t at = 0; at < xml_.size();) {
            const std::size_t bracket = std::min(xml_.find('<', at), xml_.size());
            add_text(xml_.substr(at, bracket - at));
            at = bracket == xml_.size() ? bracket : add_markup(bracket);
        }
        return std::move(result_);
    }

private:
    // Returns where to go on.
    std::size_t add_markup(std::size_t at) {
        constexpr std::string_view cdata = "<![CDATA[";
        if (std::ranges::binary_search(strays_, at)) {
            result_ += "&lt;";
            return at + 1;
        }
        if (const std::size_t past = skip_markup(xml_, at); past != at) {
            const auto content = between(xml_.substr(at, past - at), cdata, "]]>");
            if (content && xml_.substr(at).starts_with(cdata))
                add_text(replace_all(std::string{*content}, "&", "&amp;"));
            return past;
        }
        const std::size_t past = xml_.find('>', at) + 1;
        add_tag(xml_.substr(at, past - at));
        return past;
    }

    // Half of the depth that can be read is left for the document around it.
    bool may_keep(std::string_view name, char next) const {
        return std::ssize(are_open_tags_kept_) < deepest_nesting / 2 && is_usable_name(name) &&
               contains("/> \t\r\n", {&next, 1}) &&
               std::ranges::none_of(reserved_, [&](std::string_view each) {
                   return equal_ignoring_case(each, name);
               });
    }

    void add_tag(std::string_view tag) {
        const std::string_view name = tag_name_at(tag, 0);
        if (tag.starts_with("</")) {
            are_open_tags_kept_.back() ? void(result_.append("</").append(name).append(">"))
                                       : add_text(tag);
            return are_open_tags_kept_.pop_back();
        }
        const std::string_view rest = tag.substr(1 + name.size());
        const bool is_kept = may_keep(name, rest.front());
        const bool is_empty = tag.ends_with("/>");
        if (!is_empty) are_open_tags_kept_.push_back(is_kept);
        if (!is_kept) return add_text(tag);
        result_.append("<")
            .append(name)
            .append(usable_attributes(rest))
            .append(is_empty ? "/>" : ">");
    }

    void add_text(std::string_view text) {
        const auto is_ordinary = [](char c) {
            return c >= ' ' && c <= '~' && c != '<' && c != '>' && c != '&';
        };
        while (!text.empty()) {
            if (const std::size_t run = std::ranges::find_if_not(text, is_ordinary) - text.begin();
                run > 0) {
                result_ += text.substr(0, run);
                text.remove_prefix(run);
                continue;
            }
            const char c = text.front();
            const std::size_t length = utf8_length(text);
            const bool is_special =
                c == '<' || (c == '&' && !starts_with_entity(text)) ||
                (c == '>' && result_.ends_with("]]")) ||
                (static_cast<unsigned char>(c) < ' ' && !trim(text.substr(0, 1)).empty());
            if (length == 0 || is_special) {
                result_ += xml_escape(text.substr(0, 1));
            } else {
                result_ += text.substr(0, length);
            }
            text.remove_prefix(std::max<std::size_t>(length, 1));
        }
    }

    std::string_view xml_;
    std::span<const std::string_view> reserved_;
    std::vector<std::size_t> strays_;
    std::string result_;
    std::vector<bool> are_open_tags_kept_;
};

}  // namespace

std::string well_formed(std::string_view xml, std::span<const std::string_view> reserved) {
    return std::string{trim(Rewriter{xml, reserved}.run())};
}

}  // namespace divvy
