// Making another program's XML fit to be kept and passed on inside a document of Divvy's.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace divvy {

// `xml` as well-formed content for an element, whatever it holds. What is well formed stays as it
// is, but for comments. A tag without a partner becomes text, and so does one with a `reserved`
// name, since stock BOINC finds the end of a block by searching for its closing tag.
std::string well_formed(std::string_view xml, std::span<const std::string_view> reserved);

}  // namespace divvy
