// The system's processes: finding, measuring and pinning those of a task's tree.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/base/units.h"

namespace divvy {

struct TreeUsage {
    Seconds cpu_time{};  // including that of members that have ended
    Bytes memory;        // with what they share counted once
    Bytes address_space;
};

// Of all CPUs together, since the computer started.
struct CpuTimes {
    Seconds busy{};
    Seconds all{};
};
CpuTimes read_cpu_times();

// Whether a signal or a debugger has stopped the process.
bool is_stopped(int pid);

// Applies to every thread of the process. An empty `cpus` means all that the caller may use.
void set_affinity(int pid, std::span<const int> cpus);

// The names of all running programs, each as `program_name` gives it.
std::set<std::string> running_programs();

// Without its folder, ".exe" or capitals, so that a Windows program under Wine has its usual name.
std::string program_name(std::string_view path);

class ProcessTable {
public:
    static ProcessTable read();

    // These two are on POSIX only. The table has what is below `root`, and costs no more than that.
    static ProcessTable read_below(int root);
    static bool descends_from(int pid, int ancestor);

    std::vector<int> all() const;

    // On POSIX only. Does nothing if that id has since gone to another process.
    void signal(int pid, int number) const;

    // Parents come before their children. `root` is not among them.
    std::vector<int> descendants_of(int root) const;

    TreeUsage usage_below(int root) const;
    Seconds cpu_time_below(int root) const;
    Seconds own_cpu_time_of(int pid) const;

private:
    struct Entry {
        Seconds own_cpu_time{};
        Seconds reaped_cpu_time{};
        Seconds job_cpu_time{};  // of all that was ever below it, where Windows keeps that
        Bytes memory;
        Bytes address_space;
        int parent = 0;
        std::int64_t started = 0;
    };

    static std::optional<Entry> entry_of(int pid);
    // Its memory with each page divided among the processes that map it, where the system tells.
    static std::optional<Bytes> proportional_memory_of(int pid);

    std::map<int, Entry> entries_;
    std::multimap<int, int> children_;
};

}  // namespace divvy
