#include "host/process/process_table.h"

#include <algorithm>
#include <iterator>

#include "model/base/text.h"

namespace divvy {
namespace {

bool is_virtualbox_service(std::string_view name) {
    return name == "vboxsvc" || name == "vboxxpcomipcd" || name == "vboxsds";
}

}  // namespace

std::string program_name(std::string_view path) {
    std::string name = lower_case(path.substr(path.find_last_of("/\\") + 1));
    if (name.ends_with(".exe")) name.resize(name.size() - 4);
    return name;
}

Lineage ProcessTable::lineage_of(int pid) const {
    Lineage lineage{.is_lowest_priority =
                        entries_.contains(pid) && entries_.at(pid).is_lowest_priority};
    for (; pid != 0 && entries_.contains(pid) && lineage.members.size() < entries_.size();
         pid = entries_.at(pid).parent)
        lineage.members.push_back({pid, entries_.at(pid).name});
    return lineage;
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

std::optional<ProcessId> ProcessTable::id_of(int pid) const {
    const auto found = entries_.find(pid);
    if (found == entries_.end()) return std::nullopt;
    return ProcessId{pid, found->second.started};
}

// A service leaves the session in which it was started.
bool ProcessTable::is_service(int pid, int keeper) const {
    const Entry& entry = entries_.at(pid);
    return is_virtualbox_service(entry.name) ||
           (entries_.contains(keeper) && entry.session != entries_.at(keeper).session);
}

std::vector<int> ProcessTable::own_part_of(const TaskTree& tree) const {
    std::vector<int> below = descendants_of(tree.keeper);
    if (!tree.starts_services) return below;
    std::set<int> shared;
    for (const int pid : below) {
        if (is_service(pid, tree.keeper) || shared.contains(entries_.at(pid).parent))
            shared.insert(pid);
    }
    std::erase_if(below, [&](int pid) { return shared.contains(pid); });
    return below;
}

std::vector<int> ProcessTable::members_of(const TaskTree& tree) const {
    std::vector<int> members = own_part_of(tree);
    if (!tree.claimed || id_of(tree.claimed->pid) != tree.claimed ||
        std::ranges::count(members, tree.claimed->pid) > 0)
        return members;
    members.push_back(tree.claimed->pid);
    std::ranges::copy(descendants_of(tree.claimed->pid), std::back_inserter(members));
    return members;
}

bool ProcessTable::may_be_claimed(int pid, int client) const {
    const auto found = entries_.find(pid);
    return found != entries_.end() && pid > 1 && pid != client && found->second.parent != client &&
           !is_virtualbox_service(found->second.name) &&
           std::ranges::count(descendants_of(pid), client) == 0;
}

Seconds ProcessTable::cpu_time_of(std::span<const int> pids) const {
    Seconds time{};
    for (const int pid : pids)
        time += entries_.at(pid).own_cpu_time + entries_.at(pid).reaped_cpu_time;
    return time;
}

ProcessTable::OwnTime ProcessTable::own_time(int client, std::span<const TaskTree> trees) const {
    if (!entries_.contains(client)) return {};
    const std::vector<int> below = descendants_of(client);
    std::set<int> inside{below.begin(), below.end()};
    inside.insert(client);
    std::set<int> of_tasks;
    for (const TaskTree& tree : trees) {
        for (const int pid : descendants_of(tree.keeper)) inside.erase(pid);
        for (const int pid : own_part_of(tree)) inside.insert(pid);
        for (const int pid : members_of(tree)) of_tasks.insert(pid);
    }
    const Entry& top = entries_.at(client);
    OwnTime own{std::max(cpu_time_of(std::vector(inside.begin(), inside.end())),
                         top.own_cpu_time + top.job_cpu_time)};
    const bool has_guest = std::ranges::any_of(trees, &TaskTree::starts_services);
    for (const auto& [pid, entry] : entries_) {
        if (!inside.contains(pid) && (entry.is_lowest_priority || of_tasks.contains(pid) ||
                                      (has_guest && is_virtualbox_service(entry.name))))
            own.outside[{pid, entry.started}] = entry.own_cpu_time;
    }
    return own;
}

// To divide pages the kernel walks them all, so it is asked only where that can matter.
TreeUsage ProcessTable::usage_of(const TaskTree& tree) const {
    constexpr Bytes negligible{16 << 20};
    const std::vector<int> members = members_of(tree);
    const Entry top = entries_.contains(tree.keeper) ? entries_.at(tree.keeper) : Entry{};
    // What a keeper has reaped may be a service, with the time of other tasks' machines.
    const Seconds reaped = tree.starts_services ? Seconds{} : top.reaped_cpu_time;
    TreeUsage usage{std::max(cpu_time_of(members) + reaped, top.job_cpu_time)};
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
