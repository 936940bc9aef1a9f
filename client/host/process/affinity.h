// Keeping processes to some of the CPUs.
#pragma once

#include <span>

namespace divvy {

// For every thread of the process. No CPUs stands for all that this process may use.
void set_affinity(int pid, std::span<const int> cpus);

}  // namespace divvy
