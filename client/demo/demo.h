// divvy --demo: the real client, attached to three built-in projects on loopback.
#pragma once

#include "daemon/startup/flags.h"
#include "model/base/result.h"

namespace divvy {

Result<> run_demo(const Flags& flags);

}  // namespace divvy
