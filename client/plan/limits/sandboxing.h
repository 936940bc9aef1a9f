// Whose apps run in the sandbox, and what follows for VirtualBox and Podman, which cannot.
#pragma once

#include <string>

#include "model/plan/world.h"

namespace divvy {

// `gpu` is that of a GPU task.
bool is_sandboxed(const Project& project, const World& world, const Gpu* gpu = nullptr);

bool is_held_by_sandbox(const Project& project, const AppVersion& version, const World& world);

// How to let VirtualBox or Podman run, while tasks wait for that, or while one is installed and no
// project may use it. Otherwise empty.
std::string virtualiser_notice(const World& world);

}  // namespace divvy
