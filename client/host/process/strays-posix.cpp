#include "host/process/strays.h"

#include <sys/stat.h>

#include <csignal>
#include <set>

#include "host/process/process_table.h"
#include "model/base/text.h"

namespace divvy {
namespace {

constexpr std::string_view mark_prefix = "DIVVY_SLOT=";

std::string mark_of_process(int pid) {
    constexpr std::string_view end{"\0", 1};
    const std::string variables =
        std::string{end} + text_of_file(fmt::format("/proc/{}/environ", pid));
    const auto value = between(variables, fmt::format("{}{}", end, mark_prefix), end);
    return fmt::format("{}{}", mark_prefix, value.value_or(""));
}

}  // namespace

std::string mark_of_slot(const Path& slot) {
    struct stat folder {};
    stat(slot.c_str(), &folder);
    return fmt::format("{}{}:{}", mark_prefix, folder.st_dev, folder.st_ino);
}

// A process may fork between the scan and the signal, so this repeats until it finds no new one.
void kill_strays(std::span<const Path> slots) {
    std::set<std::string> marks;
    for (const Path& slot : slots) {
        if (path_exists(slot)) marks.insert(mark_of_slot(slot));
    }
    std::set<int> reached;
    for (std::size_t before = 1; !marks.empty() && before != reached.size();) {
        before = reached.size();
        const ProcessTable processes = ProcessTable::read();
        for (const int pid : processes.all()) {
            if (marks.contains(mark_of_process(pid)) && reached.insert(pid).second)
                processes.signal(pid, SIGKILL);
        }
    }
}

}  // namespace divvy
