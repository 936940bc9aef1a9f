#include "sensors/process_scan-posix.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "model/base/text.h"

namespace divvy {
namespace {

constexpr Seconds youth{10};
constexpr Seconds longest_between_searches{60};
// Of one CPU, for searching the older processes.
constexpr double search_load = 0.0005;
constexpr Seconds autosuspend_time{30};

// The entries that are numbers, in order. Absent if the folder may not be read.
std::optional<std::vector<int>> numbers_in(const Path& folder) {
    const std::unique_ptr<DIR, int (*)(DIR*)> entries{opendir(folder.c_str()), closedir};
    if (!entries) return std::nullopt;
    std::vector<int> numbers;
    while (const dirent* const entry = readdir(entries.get())) {
        if (const std::optional<int> number = parse_integer(entry->d_name))
            numbers.push_back(*number);
    }
    std::ranges::sort(numbers);
    return numbers;
}

}  // namespace

std::optional<DrmClient> ProcessScan::client_of(int pid, int descriptor) const {
    const std::string path = fmt::format("{}/{}/fdinfo/{}", proc_.native(), pid, descriptor);
    const Descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    std::array<char, 4096> text{};
    const ssize_t size = file ? ::read(file.get(), text.data(), text.size()) : 0;
    return read_drm_client({text.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))});
}

void ProcessScan::list_processes(Seconds now) {
    const std::vector<int> pids = numbers_in(proc_).value_or(std::vector<int>{});
    std::erase_if(processes_, [&](const auto& entry) {
        return !std::ranges::binary_search(pids, entry.first);
    });
    const Seconds born = read_at_ ? now : now - 4 * longest_between_searches;
    for (const int pid : pids) processes_.try_emplace(pid, Process{born, now});
}

// What a young process has used so far, it has used since the last sample.
void ProcessScan::search(int pid, Process& process, Seconds now) {
    const Seconds age = now - process.born;
    process.search_at =
        now + (age < youth ? Seconds{} : std::min(age / 4, longest_between_searches));
    const auto descriptors = numbers_in(proc_ / std::to_string(pid) / "fdinfo");
    for (const int descriptor : descriptors.value_or(std::vector<int>{})) {
        if (process.handles.contains(descriptor)) continue;
        const std::optional<DrmClient> client = client_of(pid, descriptor);
        if (!client) continue;
        cards_.try_emplace(client->pci_address, now);
        process.handles[descriptor] = {
            *client,
            use_between(age < youth ? DrmClient{} : *client, *client, now - read_at_.value_or(now)),
            now};
    }
}

void ProcessScan::search_those_due(Seconds now) {
    using Clock = std::chrono::steady_clock;
    budget_ = std::min(budget_ + search_load * (now - read_at_.value_or(now)), Seconds{0.01});
    std::vector<std::pair<Seconds, int>> older;
    for (auto& [pid, process] : processes_) {
        if (!read_at_ || now - process.born < youth) {
            search(pid, process, now);
        } else if (process.search_at <= now) {
            older.emplace_back(process.search_at, pid);
        }
    }
    std::ranges::sort(older);
    for (const auto& [due, pid] : older) {
        if (budget_ <= Seconds{0}) break;
        const Clock::time_point began = Clock::now();
        search(pid, processes_.at(pid), now);
        budget_ -= Clock::now() - began;
    }
}

// Intel's xe wakes its card to answer. So one that sleeps is left alone, and one that nobody uses
// is asked so seldom that it can fall asleep.
void ProcessScan::read_handles(Seconds now) {
    std::map<std::string, Sleep> sleeps;
    const auto may_ask = [&](const Handle& handle) {
        const std::string& card = handle.client.pci_address;
        if (handle.client.driver != "xe") return true;
        if (!sleeps.contains(card)) sleeps[card] = sleep_of(pci_devices_ / card);
        const bool is_unused = sleeps[card] == Sleep::able && now - cards_[card] > youth;
        return sleeps[card] != Sleep::asleep &&
               (!is_unused || now - handle.read_at > autosuspend_time);
    };
    for (auto& [pid, process] : processes_) {
        for (auto each = process.handles.begin(); each != process.handles.end();) {
            Handle& handle = each->second;
            if (!may_ask(handle)) {
                handle.use = {.memory = handle.use.memory};
            } else if (const auto client = client_of(pid, each->first);
                       client && client->id == handle.client.id) {
                handle = {*client, use_between(handle.client, *client, now - handle.read_at), now};
                if (handle.use.compute + handle.use.video > 0) cards_[client->pci_address] = now;
            } else {
                each = process.handles.erase(each);
                continue;
            }
            ++each;
        }
    }
}

// A handle that was inherited or passed on counts once, for the later process.
std::vector<CardUse> ProcessScan::sums() const {
    std::vector<CardUse> uses;
    for (const auto& [address, used_at] : cards_) {
        CardUse& card = uses.emplace_back(CardUse{address, {}, true, sees_all_users_});
        std::set<std::string> counted;
        Bytes memory;
        // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile std::views::reverse.
        for (auto each = processes_.rbegin(); each != processes_.rend(); ++each) {
            std::optional<ProgramUse> sum;
            for (const auto& [descriptor, handle] : each->second.handles) {
                if (handle.client.pci_address != address ||
                    !counted.insert(handle.client.id).second)
                    continue;
                if (!sum) sum = ProgramUse{each->first};
                sum->compute = std::min(1.0, sum->compute + handle.use.compute);
                sum->video = std::min(1.0, sum->video + handle.use.video);
                sum->memory += handle.use.memory;
                memory += handle.use.memory;
            }
            if (sum) card.programs.push_back(*sum);
        }
        if (memory > Bytes{}) card.memory_used = memory;
    }
    return uses;
}

std::vector<CardUse> ProcessScan::read(Seconds now) {
    if (!read_at_) sees_all_users_ = numbers_in(proc_ / "1/fdinfo").has_value();
    list_processes(now);
    read_handles(now);
    search_those_due(now);
    read_at_ = now;
    return sums();
}

}  // namespace divvy
