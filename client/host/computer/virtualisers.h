// Finding VirtualBox, and Podman or Docker. It runs their commands, which may take seconds.
#pragma once

#include "model/state/host.h"

namespace divvy {

Virtualisers find_virtualisers(bool wants_virtualbox, bool wants_containers);

}  // namespace divvy
