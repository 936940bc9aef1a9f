// Changing one element of an XML text and leaving every other byte as it is. Each function takes
// the text that `element` was parsed from and returns the new text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "wire/xml/xml.h"

namespace divvy {

// Comments inside the element stay.
std::string with_text(std::string source, const XmlElement& element, std::string_view text);

// Adds `lines` of XML as the last child, indented like its siblings. A tab in them stands for one
// more level.
std::string with_child(std::string source, const XmlElement& parent,
                       const std::vector<std::string>& lines);

// Takes the element's line with it if nothing else stands there.
std::string without(std::string source, const XmlElement& element);

}  // namespace divvy
