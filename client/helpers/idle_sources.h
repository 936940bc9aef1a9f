// The ways of asking a Linux desktop when its user last did something. Each may block for ever.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/base/units.h"

namespace divvy {

// Gives the time of the last input, or nothing if it cannot tell for now.
using IdleSource = std::function<std::optional<Time>()>;

// GNOME's, on the session bus. It works under Wayland too.
IdleSource mutter_source();

// logind's idle hint for the first seat. It gives the present time until the desktop is idle.
IdleSource logind_source();

IdleSource x11_source(std::string display);

// The lines of a `divvy-idle --devices` that runs as another user, behind a Unix socket.
IdleSource socket_source(std::string path);

}  // namespace divvy
