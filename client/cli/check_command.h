// `divvycmd check`: what files were understood to say, and what is wrong with them.
#pragma once

#include <string>
#include <vector>

namespace divvy {

// Prints the report, and says whether every file is usable.
bool run_check(const std::vector<std::string>& paths, bool as_json);

}  // namespace divvy
