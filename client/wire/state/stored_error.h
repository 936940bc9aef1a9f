// Why one of Divvy's own files cannot be read. A damaged one can be set aside, but one from a later
// version must be left as it is.
#pragma once

#include <string>

namespace divvy {

enum class StoredFault { later_format, damage };
struct StoredError {
    StoredFault fault = StoredFault::damage;
    std::string text;
};

}  // namespace divvy
