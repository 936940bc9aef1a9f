// PyPI's boinc-client rejects a whole reply for one element that BOINC 7.20 would not have sent.
#pragma once

#include <string>
#include <string_view>

namespace divvy {

// It does not introduce itself, so it is known by how it lays out a request.
bool is_from_strict_reader(std::string_view request);

std::string for_strict_reader(std::string_view reply);

}  // namespace divvy
