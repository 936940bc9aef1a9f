#include "host/process/affinity.h"

#include <sched.h>

#include "host/system/files.h"
#include "model/base/text.h"

namespace divvy {

// A failure leaves a thread where it may run already, or means that it has ended.
void set_affinity(int pid, std::span<const int> cpus) {
    cpu_set_t set;
    CPU_ZERO(&set);
    if (cpus.empty()) sched_getaffinity(0, sizeof set, &set);
    for (const int cpu : cpus) CPU_SET(cpu, &set);
    for (const Path& thread : entries_of(fmt::format("/proc/{}/task", pid))) {
        if (const std::optional<int> id = parse_integer(thread.filename().native())) {
            sched_setaffinity(*id, sizeof set, &set);
        }
    }
}

}  // namespace divvy
