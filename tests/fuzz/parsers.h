// Divvy's parsers, in families. Each takes any bytes, and uses what it has read as the client does.
#pragma once

#include <string>
#include <string_view>

namespace divvy::fuzz {

// False if there is no such family.
bool feed(std::string_view family, const std::string& bytes);

}  // namespace divvy::fuzz
