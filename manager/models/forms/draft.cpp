#include "models/forms/draft.h"

#include "model/base/text.h"
#include "wire/xml/xml_edit.h"

namespace divvy::manager {
namespace {

std::vector<XmlElement> candidates(const XmlElement& parent, const Descent& step) {
    std::vector<XmlElement> children = parent.children(step.name);
    std::erase_if(children, [&](const XmlElement& child) {
        return !step.id.empty() && child.child("id").text() != step.id;
    });
    return children;
}

Place parent_of(const Place& place) {
    return {place.begin(), place.end() - 1};
}

}  // namespace

Place operator/(Place place, std::string_view path) {
    for (const std::string& name : split_lines(replace_all(std::string{path}, "/", "\n"))) {
        if (!name.empty()) place.push_back({name});
    }
    return place;
}

Result<Draft> Draft::of(const std::string& text, const std::string& root, const std::string& file) {
    XmlDocument::Loaded document = XmlDocument::from_user(
        trim(text).empty() ? fmt::format("<{0}>\n</{0}>", root) : text, root, file);
    if (!document) return error_of(document);
    return Draft{std::move(*document)};
}

XmlElement Draft::element_at(const Place& place) const {
    if (place.empty()) return document_.root();
    const std::vector<XmlElement> all = all_at(place);
    const auto number = static_cast<std::size_t>(place.back().number.value_or(std::ssize(all) - 1));
    return number < all.size() ? all[number] : XmlElement{};
}

std::vector<XmlElement> Draft::all_at(const Place& place) const {
    return candidates(element_at(parent_of(place)), place.back());
}

std::optional<std::string> Draft::value_at(const Place& place) const {
    std::vector<std::string> values;
    for (const XmlElement& each :
         place.back().number ? std::vector{element_at(place)} : all_at(place)) {
        const std::string value = each.is_self_closing() ? "1" : each.text();
        if (!value.empty()) values.push_back(value);
    }
    return values.empty() ? std::nullopt : std::optional{join(values, ", ")};
}

void Draft::set(const Place& place, const std::optional<std::string>& value) {
    if (place.back().number && !value) return adopt(without(text(), element_at(place)));
    while (!place.back().number && all_at(place).size() > (value ? 1 : 0))
        adopt(without(text(), all_at(place).front()));
    if (!value) return;
    const XmlElement element = make(place);
    adopt(with_text(text(), element, *value));
}

Place Draft::add(Place place) {
    const XmlElement parent = make(parent_of(place));
    adopt(with_child(text(), parent, {fmt::format("<{0}></{0}>", place.back().name)}));
    const std::string id = std::exchange(place.back().id, "");
    place.back().number = static_cast<int>(all_at(place).size()) - 1;
    if (!id.empty()) set(place / "id", id);
    return place;
}

XmlElement Draft::make(const Place& place) {
    const XmlElement element = element_at(place);
    return element ? element : element_at(add(place));
}

// The edits keep a text well formed.
void Draft::adopt(const std::string& text) {
    document_ = XmlDocument::from_user(text, document_.root().name(), "").value();
}

}  // namespace divvy::manager
