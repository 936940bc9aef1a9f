#include "host/process/process_table.h"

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

TreeUsage ProcessTable::usage_below(int root) const {
    TreeUsage usage;
    if (entries_.contains(root)) usage.cpu_time = entries_.at(root).reaped_cpu_time;
    for (const int pid : descendants_of(root)) {
        const Entry& entry = entries_.at(pid);
        usage.cpu_time += entry.own_cpu_time + entry.reaped_cpu_time;
        usage.memory += entry.memory;
        usage.address_space += entry.address_space;
    }
    if (entries_.contains(root))
        usage.cpu_time = std::max(usage.cpu_time, entries_.at(root).job_cpu_time);
    return usage;
}

}  // namespace divvy
