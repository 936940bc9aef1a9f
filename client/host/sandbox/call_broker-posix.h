// The keeper's side of the call filter: it makes an app's change to a file itself, if the rules
// allow it. If the app's own call went on after the check, it could swap the file in between.
#pragma once

#include "host/sandbox/file_rules.h"
#include "host/system/descriptor.h"

namespace divvy {

// Answers one call. To be used when the filter's descriptor is readable.
void answer_call(const Descriptor& listener, const FileRules& rules);

}  // namespace divvy
