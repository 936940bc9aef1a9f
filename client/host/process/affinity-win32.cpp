#include "host/process/affinity.h"

#include "host/system/win32.h"

namespace divvy {

// A mask covers one group of processors, of at most 64. With more groups, Windows places the tasks.
void set_affinity(int pid, std::span<const int> cpus) {
    DWORD_PTR allowed = 0;
    DWORD_PTR all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    if (GetActiveProcessorGroupCount() > 1) return;
    DWORD_PTR mask = cpus.empty() ? allowed : 0;
    for (const int cpu : cpus) mask |= DWORD_PTR{1} << cpu;
    const Descriptor process = descriptor_of(OpenProcess(PROCESS_SET_INFORMATION, FALSE, pid));
    if (process) SetProcessAffinityMask(handle_of(process), mask);
}

}  // namespace divvy
