// Which CPUs the client may use, and how much of them and of memory its container allows.
#pragma once

#include <optional>

#include "host/system/files.h"
#include "model/state/host.h"

namespace divvy {

// Within the affinity mask and the cpuset. Empty if the system will not say.
Topology read_topology();

struct GroupLimits {
    std::optional<double> cpus;
    std::optional<Bytes> memory;
};

// The tightest of this process's control groups and their ancestors, in either version of cgroups.
GroupLimits read_group_limits(const Path& root = "/");

// Whole CPUs, and at least one.
int allowed_cpus(const Topology& topology, const GroupLimits& limits);

}  // namespace divvy
