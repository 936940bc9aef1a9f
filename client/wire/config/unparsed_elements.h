// Warnings about the parts of a user's file that no setting is read from, with the likely fix.
#pragma once

#include <span>
#include <string_view>

#include "model/base/problem.h"
#include "wire/xml/xml.h"

namespace divvy {

// For the text and attributes in `block`, and each child that is not among the `known`.
void warn_of_unparsed(const XmlElement& block, std::span<const std::string_view> known,
                      Problems& problems);

// For `block` and all below it, by the file's schema.
void warn_of_unparsed(const XmlElement& block, Problems& problems);

}  // namespace divvy
