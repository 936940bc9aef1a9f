// Where a GUI RPC request ends: at the byte 0x03, or where its HTTP header says.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace divvy {

inline constexpr char rpc_end_mark = '\x03';

}  // namespace divvy
