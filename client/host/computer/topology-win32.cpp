#include "host/computer/cpu_allowance.h"
#include "host/system/win32.h"

namespace divvy {

// A hardware thread is numbered 64 times its processor group, plus its index in the group.
Topology read_topology() {
    DWORD size = 0;
    GetLogicalProcessorInformationEx(RelationProcessorCore, nullptr, &size);
    std::vector<char> all(size);
    const auto entry_at = [&](DWORD at) {
        return reinterpret_cast<SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX*>(all.data() + at);
    };
    if (GetLogicalProcessorInformationEx(RelationProcessorCore, entry_at(0), &size) == 0) return {};
    DWORD_PTR allowed = ~DWORD_PTR{0};
    if (DWORD_PTR system = 0; GetActiveProcessorGroupCount() == 1)
        GetProcessAffinityMask(GetCurrentProcess(), &allowed, &system);

    Topology topology;
    for (DWORD at = 0; at < size; at += entry_at(at)->Size) {
        const GROUP_AFFINITY& place = entry_at(at)->Processor.GroupMask[0];
        Core core;
        for (BYTE bit = 0; bit < 64; ++bit) {
            if (((place.Mask & allowed) >> bit & 1) == 0) continue;
            core.threads.push_back(64 * place.Group + bit);
            PROCESSOR_NUMBER number{place.Group, bit};
            if (USHORT node = 0; GetNumaProcessorNodeEx(&number, &node) != 0) core.node = node;
        }
        if (!core.threads.empty()) topology.cores.push_back(core);
    }
    return topology;
}

}  // namespace divvy
