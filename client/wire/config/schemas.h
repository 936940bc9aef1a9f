// What the schemas in xml_schemas/ say of where each element belongs. They are built in.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace divvy {

struct ElementPlace {
    std::string parent;
    std::string name;
};

// Of all elements in the kind of file that has that root. Empty if it has no schema.
const std::vector<ElementPlace>& places_under(std::string_view root);

}  // namespace divvy
