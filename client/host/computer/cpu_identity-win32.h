// What the processor says of itself, in the words that servers' plan classes look for.
#pragma once

#include "model/state/host.h"

namespace divvy {

void read_processor(Host& host);

}  // namespace divvy
