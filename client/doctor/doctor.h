// divvycmd doctor: tries each mechanism on each GPU of this computer, without a client.
#pragma once

#include "model/base/result.h"

namespace divvy {

// Prints its findings, and fails if some GPU has no mechanism that holds, or runs no kernel in the
// sandbox.
Result<> run_doctor(bool as_json);

}  // namespace divvy
