// What `divvycmd check` prints.
#pragma once

#include "datadir/check.h"
#include "view/style.h"

namespace divvy {

// Each file's settings, and then all problems, where they do not scroll away.
std::vector<std::string> render_checks(const std::vector<FileCheck>& checks, const Style& style);

}  // namespace divvy
