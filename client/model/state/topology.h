// The CPU cores that the client may use, and which of them are near each card.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace divvy {

struct Core {
    std::vector<int> threads;  // by the system's numbers
    int node = 0;              // of memory
};

struct Topology {
    std::vector<Core> cores;
    std::map<std::string, int> device_nodes;  // by PCI address, for those nearer to one node

    std::vector<int> threads() const {
        std::vector<int> all;
        for (const Core& core : cores)
            all.insert(all.end(), core.threads.begin(), core.threads.end());
        return all;
    }
};

}  // namespace divvy
