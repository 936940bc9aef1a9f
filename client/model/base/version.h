// What Divvy calls itself, and which BOINC client it stands in for.
#pragma once

#include <string_view>

namespace divvy {

inline constexpr std::string_view divvy_version = DIVVY_VERSION;

// Projects withhold work from old clients, so Divvy claims a current BOINC version and gives its
// own name in <client_brand>.
inline constexpr int boinc_major = 8;
inline constexpr int boinc_minor = 2;
inline constexpr int boinc_release = 4;
inline constexpr std::string_view boinc_version = "8.2.4";

inline constexpr int default_rpc_port = 31416;

}  // namespace divvy
