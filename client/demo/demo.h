// divvy --demo: the real client, attached to three built-in projects on loopback.
#pragma once

#include "daemon/flags.h"
#include "model/result.h"

namespace divvy {

Result<> run_demo(const Flags& flags);

}  // namespace divvy
