#include "daemon/monitor/lineages.h"

#include "host/process/process_table.h"

namespace divvy {

// A process may change its name and its priority, and its id may go to another.
const std::map<int, Lineage>& Lineages::of(std::span<const ProgramUse> programs, Seconds now) {
    constexpr Seconds shelf_life{10};
    if (now - emptied_at_ > shelf_life) {
        known_.clear();
        emptied_at_ = now;
    }
    std::vector<int> unknown;
    for (const ProgramUse& program : programs) {
        if (!known_.contains(program.pid)) unknown.push_back(program.pid);
    }
    if (unknown.empty()) return known_;
    const ProcessTable table = ProcessTable::read_above(unknown);
    for (const int pid : unknown) known_[pid] = table.lineage_of(pid);
    return known_;
}

}  // namespace divvy
