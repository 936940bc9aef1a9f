// Finding the places on this computer that a sandbox is about: homes, data directories and drivers.
#pragma once

#include "host/process/child_process.h"
#include "host/sandbox/file_rules.h"
#include "host/sandbox/sandbox.h"

namespace divvy {

// For a keeper, which finds drivers by its own environment. Fails if the mounts cannot be read.
Result<FileRules> file_rules_for(const Sandbox& sandbox);

// The project's own, as a kernel that one project has left there is code that the next would run.
inline Path kernel_cache_of(const Sandbox& sandbox) {
    return sandbox.project / ".cache";
}

// Gives the app a home, kernel caches and a folder for temporary files in place of those that are
// shut.
Environment environment_inside(const Sandbox& sandbox, const FileRules& rules);

}  // namespace divvy
