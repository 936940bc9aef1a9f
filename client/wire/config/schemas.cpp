#include "wire/config/schemas.h"

#include <algorithm>
#include <map>

#include "model/base/text.h"
#include "wire/config/schema_texts.h"
#include "wire/xml/xml.h"

namespace divvy {
namespace {

XmlElement group_named(const XmlElement& schema, const std::string& name) {
    const std::vector<XmlElement> groups = schema.children("xs:group");
    return *std::ranges::find_if(
        groups, [&](const XmlElement& group) { return group.attribute("name") == name; });
}

std::vector<ElementPlace> places_in(const XmlElement& schema) {
    std::vector<ElementPlace> places;
    std::vector<std::pair<XmlElement, std::string>> to_visit{{schema.child("xs:element"), ""}};
    for (std::size_t i = 0; i < to_visit.size(); ++i) {
        auto [node, parent] = to_visit[i];
        if (node.is("xs:group")) node = group_named(schema, node.attribute("ref"));
        if (node.is("xs:element")) {
            places.push_back({parent, node.attribute("name")});
            parent = places.back().name;
        }
        for (const XmlElement& child : node.children()) to_visit.emplace_back(child, parent);
    }
    return places;
}

}  // namespace

const std::vector<ElementPlace>& places_under(std::string_view root) {
    static const auto by_root = [] {
        std::map<std::string, std::vector<ElementPlace>> all{{"", {}}};
        for (const auto& [name, text] : schema_texts) {
            all.emplace(
                name,
                places_in(XmlDocument::from_boinc(std::string{text}, "xs:schema", "")->root()));
        }
        return all;
    }();
    const auto found = by_root.find(lower_case(root));
    return found == by_root.end() ? by_root.at("") : found->second;
}

}  // namespace divvy
