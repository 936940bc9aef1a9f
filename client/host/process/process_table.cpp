#include "host/process/process_table.h"

#include <algorithm>

#include "model/base/text.h"

namespace divvy {

std::string program_name(std::string_view path) {
    std::string name = lower_case(path.substr(path.find_last_of("/\\") + 1));
    if (name.ends_with(".exe")) name.resize(name.size() - 4);
    return name;
}

std::vector<int> ProcessTable::all() const {
    std::vector<int> pids;
    pids.reserve(entries_.size());
    for (const auto& [pid, entry] : entries_) pids.push_back(pid);
    return pids;
}

std::vector<int> ProcessTable::descendants_of(int root) const {
    std::vector<int> found{root};
    for (std::size_t i = 0; i < found.size() && i <= entries_.size(); ++i) {
        const auto [begin, end] = children_.equal_range(found[i]);
        for (auto child = begin; child != end; ++child) found.push_back(child->second);
    }
    found.erase(found.begin());
    return found;
}

Seconds ProcessTable::own_cpu_time_of(int pid) const {
    return entries_.contains(pid) ? entries_.at(pid).own_cpu_time : Seconds{};
}

Seconds ProcessTable::cpu_time_below(int root) const {
    const Entry top = entries_.contains(root) ? entries_.at(root) : Entry{};
    Seconds time = top.reaped_cpu_time;
    for (const int pid : descendants_of(root))
        time += entries_.at(pid).own_cpu_time + entries_.at(pid).reaped_cpu_time;
    return std::max(time, top.job_cpu_time);
}

// To divide pages the kernel walks them all, so it is asked only where that can matter.
TreeUsage ProcessTable::usage_below(int root) const {
    constexpr Bytes negligible{16 << 20};
    const std::vector<int> members = descendants_of(root);
    TreeUsage usage{cpu_time_below(root)};
    Bytes largest;
    for (const int pid : members) {
        const Entry& entry = entries_.at(pid);
        usage.memory += entry.memory;
        usage.address_space += entry.address_space;
        largest = std::max(largest, entry.memory);
    }
    if (usage.memory <= largest + negligible) return usage;
    Bytes divided;
    for (const int pid : members)
        divided += proportional_memory_of(pid).value_or(entries_.at(pid).memory);
    usage.memory = std::max(divided, largest);
    return usage;
}

}  // namespace divvy
