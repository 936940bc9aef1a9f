#include "host/computer/cpu_allowance.h"

#include <algorithm>
#include <iterator>
#include <sstream>

#include "model/base/text.h"

namespace divvy {
namespace {

std::vector<std::string> words_of(const std::string& text) {
    std::istringstream stream{text};
    return {std::istream_iterator<std::string>{stream}, {}};
}

std::optional<double> number_in(const Path& file, std::size_t word = 0) {
    const std::vector<std::string> words = words_of(text_of_file(file));
    const std::optional<double> number =
        word < words.size() ? parse_number(words[word]) : std::nullopt;
    return number > 0.0 ? number : std::nullopt;
}

void tighten(GroupLimits& limits, const Path& group) {
    const auto limit_cpus = [&](std::optional<double> quota, std::optional<double> period) {
        if (quota && period)
            limits.cpus = std::min(limits.cpus.value_or(*quota / *period), *quota / *period);
    };
    limit_cpus(number_in(group / "cpu.max"), number_in(group / "cpu.max", 1));
    limit_cpus(number_in(group / "cpu.cfs_quota_us"), number_in(group / "cpu.cfs_period_us"));
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
        // The first version writes "no limit" as a huge number.
        const std::optional<double> count = number_in(group / name);
        if (!count || *count > 1e18) continue;
        const Bytes bytes{static_cast<std::int64_t>(*count)};
        limits.memory = std::min(limits.memory.value_or(bytes), bytes);
    }
}

}  // namespace

// A container sees its own group at the top of the hierarchy, whatever path it is listed with.
GroupLimits read_group_limits(const Path& root) {
    GroupLimits limits;
    for (const std::string& line : split_lines(text_of_file(root / "proc/self/cgroup"))) {
        const std::optional<std::string_view> controllers = between(line, ":", ":");
        if (!controllers) continue;
        Path group = root / "sys/fs/cgroup" / *controllers;
        tighten(limits, group);
        for (const Path& part :
             Path{line.substr(line.find(':') + controllers->size() + 2)}.relative_path()) {
            if (part == "..") break;
            tighten(limits, group /= part);
        }
    }
    return limits;
}

int allowed_cpus(const Topology& topology, const GroupLimits& limits) {
    const auto threads = static_cast<double>(topology.threads().size());
    return std::max(1, static_cast<int>(std::min(threads, limits.cpus.value_or(threads))));
}

}  // namespace divvy
