// A snapshot of the system's processes, for finding and measuring a task's tree.
#pragma once

#include <map>
#include <vector>

#include "model/units.h"

namespace divvy {

struct TreeUsage {
    Seconds cpu_time{};  // including that of members that have ended
    Bytes memory;
};

class ProcessTable {
public:
    static ProcessTable read();

    // Parents come before their children. `root` is not among them.
    std::vector<int> descendants_of(int root) const;

    TreeUsage usage_below(int root) const;

private:
    struct Entry {
        Seconds own_cpu_time{};
        Seconds reaped_cpu_time{};
        Bytes memory;
    };

    std::map<int, Entry> entries_;
    std::multimap<int, int> children_;
};

}  // namespace divvy
