#include "wire/xml/xml_tags.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "model/base/text.h"

namespace divvy {
namespace {

constexpr std::size_t none = std::string_view::npos;

// BOINC copies these up to their closing tag without looking inside.
constexpr std::array<std::string_view, 7> opaque_elements{
    "stderr_out", "message",      "project_preferences", "gui_urls",
    "rss_feeds",  "trickle_down", "command_line"};

// Just past the '>' of the tag whose '<' is at `at`, or `none`.
std::size_t tag_end(std::string_view text, std::size_t at) {
    for (++at; at < text.size() && text[at] != '<'; ++at) {
        if (text[at] == '>') return at + 1;
    }
    return none;
}

class Scanner {
public:
    explicit Scanner(std::string_view text) : text_{text} {}

    std::vector<std::size_t> run() {
        for (std::size_t at = text_.find('<'); at != none;) at = text_.find('<', visit(at));
        for (const Tag& tag : open_) strays_.push_back(tag.at);
        std::ranges::sort(strays_);
        return strays_;
    }

private:
    struct Tag {
        std::size_t at = 0;
        std::string_view name;
    };

    // Returns where to go on.
    std::size_t visit(std::size_t at) {
        if (const std::size_t past = skip_markup(text_, at); past != at) return past;
        const std::string_view name = tag_name_at(text_, at);
        const std::size_t end = name.empty() ? none : tag_end(text_, at);
        if (end == none) {
            strays_.push_back(at);
            return at + 1;
        }
        if (text_[at + 1] == '/') {
            close(name, at);
        } else if (text_[end - 2] != '/') {
            open_.push_back({at, name});
            if (std::ranges::count(opaque_elements, name) > 0) return skip_content(name, end);
        }
        return end;
    }

    // Names are counted only once a tag does not close the innermost element, which is rare.
    void close(std::string_view name, std::size_t at) {
        if (!open_.empty() && open_.back().name == name) return pop();
        for (; counted_ < open_.size(); ++counted_) ++open_count_[open_[counted_].name];
        if (open_count_[name] == 0) return strays_.push_back(at);
        for (; open_.back().name != name; pop()) strays_.push_back(open_.back().at);
        pop();
    }

    void pop() {
        if (counted_ == open_.size()) --open_count_[open_[--counted_].name];
        open_.pop_back();
    }

    std::size_t skip_content(std::string_view name, std::size_t start) {
        const std::size_t end =
            std::min(text_.find("</" + std::string{name} + '>', start), text_.size());
        for (std::size_t at = text_.find('<', start); at < end; at = text_.find('<', at + 1)) {
            strays_.push_back(at);
        }
        return end;
    }

    std::string_view text_;
    std::vector<Tag> open_;
    std::size_t counted_ = 0;
    std::map<std::string_view, int> open_count_;
    std::vector<std::size_t> strays_;
};

}  // namespace

std::size_t skip_markup(std::string_view text, std::size_t at) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 4> delimiters{
        {{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}, {"<!DOCTYPE", ">"}}};
    if (at + 1 == text.size() || (text[at + 1] != '!' && text[at + 1] != '?')) return at;
    for (const auto& [open, close] : delimiters) {
        if (!text.substr(at).starts_with(open)) continue;
        const std::size_t end = text.find(close, at);
        return end == none ? text.size() : end + close.size();
    }
    return at;
}

std::string_view tag_name_at(std::string_view text, std::size_t at) {
    text.remove_prefix(at + (text.substr(at).starts_with("</") ? 2 : 1));
    const auto is_name_char = [](unsigned char c) {
        return (c >= 'a' && c <= 'z') || c == '_' || std::isalnum(c) != 0 || c == '.' || c == '-' ||
               c == ':';
    };
    if (text.empty() ||
        (std::isalpha(static_cast<unsigned char>(text[0])) == 0 && text[0] != '_')) {
        return {};
    }
    return text.substr(0, std::ranges::find_if_not(text, is_name_char) - text.begin());
}

std::vector<std::size_t> stray_brackets(std::string_view text) {
    return Scanner{text}.run();
}

std::string with_lower_case_tags(std::string text) {
    for (std::size_t at = text.find('<'); at != none;
         at = text.find('<', std::max(at + 1, skip_markup(text, at)))) {
        const std::string_view name = tag_name_at(text, at);
        if (!name.empty()) text.replace(name.data() - text.data(), name.size(), lower_case(name));
    }
    return text;
}

}  // namespace divvy
