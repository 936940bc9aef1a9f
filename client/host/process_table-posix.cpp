#include "host/process_table.h"

#include <iterator>
#include <sstream>

#include "host/files.h"
#include "model/text.h"

namespace divvy {

// The columns are as in proc(5). Time that a hypervisor steals is no program's load.
CpuTimes read_cpu_times() {
    std::istringstream line{read_file("/proc/stat").value_or("")};
    std::string label;
    double user = 0;
    double nice = 0;
    double system = 0;
    double idle = 0;
    double waiting = 0;
    line >> label >> user >> nice >> system >> idle >> waiting;
    const Seconds tick{1 / static_cast<double>(sysconf(_SC_CLK_TCK))};
    const double busy = user + nice + system;
    return {busy * tick, (busy + idle + waiting) * tick};
}

bool is_stopped(int pid) {
    const std::string stat = read_file(fmt::format("/proc/{}/stat", pid)).value_or("");
    return lower_case(stat.substr(stat.rfind(')') + 1)).starts_with(" t");
}

// The kernel's name for a process is cut at 15 bytes, and its first argument may be an interpreter.
std::set<std::string> running_programs() {
    std::set<std::string> names;
    for (const Path& folder : entries_of("/proc")) {
        if (!parse_integer(folder.filename().native())) continue;
        const std::string arguments = read_file(folder / "cmdline").value_or("");
        if (arguments.empty()) continue;
        names.insert(program_name(arguments.substr(0, arguments.find('\0'))));
        names.insert(program_name(trim(read_file(folder / "comm").value_or(""))));
    }
    return names;
}

std::string program_name(std::string_view path) {
    std::string name = lower_case(path.substr(path.find_last_of("/\\") + 1));
    if (name.ends_with(".exe")) name.resize(name.size() - 4);
    return name;
}

ProcessTable ProcessTable::read() {
    const auto ticks_per_second = static_cast<double>(sysconf(_SC_CLK_TCK));
    ProcessTable table;
    for (const Path& folder : entries_of("/proc")) {
        const std::optional<int> pid = parse_integer(folder.filename().native());
        const std::string stat = pid ? read_file(folder / "stat").value_or("") : "";
        // The name before this point may hold anything, spaces and brackets too.
        std::istringstream rest{stat.substr(stat.rfind(')') + 1)};
        const std::vector<std::string> fields{std::istream_iterator<std::string>{rest}, {}};
        // Numbered as in proc(5).
        const auto field = [&](int number) { return parse_number(fields[number - 3]).value_or(0); };
        if (fields.size() < 22) continue;
        table.children_.emplace(static_cast<int>(field(4)), *pid);
        table.entries_[*pid] = {Seconds{(field(14) + field(15)) / ticks_per_second},
                                Seconds{(field(16) + field(17)) / ticks_per_second},
                                Bytes{static_cast<std::int64_t>(field(24)) * sysconf(_SC_PAGESIZE)},
                                Bytes{static_cast<std::int64_t>(field(23))}};
    }
    return table;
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
    return usage;
}

}  // namespace divvy
