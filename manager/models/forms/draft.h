// A settings file that is being edited. Each change leaves every other byte as it is.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/base/result.h"
#include "wire/xml/xml.h"

namespace divvy::manager {

// One level down: the child of that name with that number, or else the last.
struct Descent {
    std::string name;
    std::optional<int> number;
    std::string id;  // if given, only a child with this <id> counts, and a new one gets it
};

// The way from the root to an element.
using Place = std::vector<Descent>;

// `path` is names with slashes between them, or empty.
Place operator/(Place place, std::string_view path);

class Draft {
public:
    // An empty text begins a new file.
    static Result<Draft> of(const std::string& text, const std::string& root,
                            const std::string& file);

    const std::string& text() const { return document_.text(); }
    XmlElement element_at(const Place& place) const;

    // All that the last step names, whatever its number.
    std::vector<XmlElement> all_at(const Place& place) const;

    // An element without text, such as <flag/>, gives "1". Those of one name are joined by commas.
    std::optional<std::string> value_at(const Place& place) const;

    // Makes what is missing on the way. An absent value removes the element.
    void set(const Place& place, const std::optional<std::string>& value);

    // Adds one more element of the name that `place` ends with, and gives its place.
    Place add(Place place);

private:
    explicit Draft(XmlDocument document) : document_{std::move(document)} {}

    void adopt(const std::string& text);
    XmlElement make(const Place& place);

    XmlDocument document_;
};

}  // namespace divvy::manager
