#include "wire/config/unparsed_elements.h"

#include <algorithm>

#include "model/base/text.h"
#include "wire/config/schemas.h"

namespace divvy {
namespace {

const std::vector<ElementPlace>& places_in_file_of(XmlElement element) {
    while (!element.parent().name().empty()) element = element.parent();
    return places_under(element.name());
}

bool is_listed(const XmlElement& element, std::span<const std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view name) { return element.is(name); });
}

std::string likely_fix(const XmlElement& element, std::span<const std::string_view> known) {
    std::vector<std::string> homes;
    for (const auto& [parent, name] : places_in_file_of(element)) {
        const std::string home = '<' + parent + '>';
        if (!element.is(name) || parent.empty() || element.parent().is(parent)) continue;
        if (std::ranges::count(homes, home) == 0) homes.push_back(home);
    }
    if (!homes.empty()) return "; it belongs in " + join(homes, " or ");
    const std::optional<std::string_view> likely = closest(element.name(), known);
    return likely ? fmt::format("; did you mean <{}>?", *likely) : "";
}

void warn_of_text(const XmlElement& holder, const XmlElement& block, Problems& problems) {
    if (holder.text().empty()) return;
    problems.push_back(block.problem(
        Severity::warning,
        fmt::format("the text \"{}\" {} <{}> is ignored", printable(holder.text().substr(0, 40)),
                    holder.name().empty() ? "outside" : "in", block.name())));
}

void warn_of_attributes(const XmlElement& element, Problems& problems) {
    const std::vector<std::string_view> names = element.attribute_names();
    if (names.empty() || element.is("venue")) return;
    problems.push_back(element.problem(
        Severity::warning,
        fmt::format("the attribute {} of <{}> is ignored; values go between the tags",
                    names.front(), element.name())));
}

void warn_of_children(const XmlElement& block, std::span<const std::string_view> known,
                      Problems& problems) {
    for (const XmlElement& element : block.children()) {
        if (is_listed(element, known)) {
            warn_of_attributes(element, problems);
            continue;
        }
        problems.push_back(
            element.problem(Severity::warning,
                            fmt::format("<{}> has no meaning in <{}> and is ignored{}",
                                        element.name(), block.name(), likely_fix(element, known))));
    }
}

}  // namespace

void warn_of_unparsed(const XmlElement& block, std::span<const std::string_view> known,
                      Problems& problems) {
    if (!known.empty()) warn_of_text(block, block, problems);
    if (block && block.parent().name().empty()) warn_of_text(block.parent(), block, problems);
    warn_of_children(block, known, problems);
}

void warn_of_unparsed(const XmlElement& block, Problems& problems) {
    for (std::vector<XmlElement> to_visit{block}; !to_visit.empty();) {
        const XmlElement parent = to_visit.back();
        to_visit.pop_back();
        std::vector<std::string_view> known;
        for (const ElementPlace& place : places_in_file_of(block)) {
            if (parent.is(place.parent)) known.push_back(place.name);
        }
        warn_of_unparsed(parent, known, problems);
        for (const XmlElement& child : parent.children()) {
            if (is_listed(child, known)) to_visit.push_back(child);
        }
    }
}

}  // namespace divvy
