// What `divvycmd --help` prints. Bash completion reads it: an entry is a line that begins with two
// spaces, and its words end at the next two.
#pragma once

#include <string>

#include "cli/vocabulary.h"

namespace divvy {

// The overview, unless `command` is one of Divvy's own.
std::string help_on(Command command);

}  // namespace divvy
