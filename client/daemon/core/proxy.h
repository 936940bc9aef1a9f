// Which proxy to go through.
#pragma once

#include "daemon/core/context.h"

namespace divvy {

// The one set through a manager, or else in cc_config.xml, or else in stock BOINC's environment
// variables.
Proxy proxy_in_force(const Context& context);

}  // namespace divvy
