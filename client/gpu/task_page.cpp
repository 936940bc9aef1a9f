#include "gpu/task_page.h"

#include <algorithm>
#include <span>
#include <utility>

namespace divvy {
namespace {

// Anything longer is not a measurement.
Seconds reported_duration(std::int64_t nanoseconds) {
    constexpr Seconds longest = std::chrono::hours{24};
    const Seconds duration = std::chrono::nanoseconds{nanoseconds};
    return duration > Seconds{0} && duration < longest ? duration : Seconds{0};
}

std::span<const gate::Worker> workers_in(const gate::ControlPage& page) {
    return std::span{page.workers}.first(worker_count(page));
}

}  // namespace

Result<TaskPage> TaskPage::create(int seat) {
    return SharedMemory::create(sizeof(gate::ControlPage)).map([&](SharedMemory memory) {
        new (memory.data()) gate::ControlPage{.layout = gate::ControlPage::current_layout};
        return TaskPage{std::move(memory), seat};
    });
}

GateActivity TaskPage::take_activity(Seconds passed) {
    gate::sweep_dead_workers(page(), memory_.file(), -1);
    const std::optional<Seconds> since = executing_since();
    const bool is_same = std::exchange(last_executing_since_, since) == since && since;
    same_launch_for_ = is_same ? same_launch_for_ + passed : Seconds{0};

    const auto busy = static_cast<std::uint64_t>(seat().busy_total.load());
    const std::uint32_t holds = seat().holds;
    const std::uint32_t launches = seat().launches;
    return {.busy = reported_duration(
                static_cast<std::int64_t>(busy - std::exchange(busy_counted_, busy))),
            .longest_launch = same_launch_for_,
            .was_held = std::exchange(holds_counted_, holds) != holds,
            .has_launched = std::exchange(launches_counted_, launches) != launches};
}

Slowdown TaskPage::take_slowdown() const {
    return {reported_duration(page().judged_total.exchange(0)),
            reported_duration(page().fastest_total.exchange(0))};
}

std::optional<Seconds> TaskPage::longest_kernel() const {
    const Seconds longest = reported_duration(seat().longest_kernel);
    return longest > Seconds{0} ? std::optional{longest} : std::nullopt;
}

std::optional<Seconds> TaskPage::executing_since() const {
    std::optional<Seconds> oldest;
    for (const gate::Worker& worker : workers_in(page())) {
        const Seconds since = std::chrono::nanoseconds{worker.oldest_since.load()};
        if (since != Seconds{0}) oldest = std::min(oldest.value_or(since), since);
    }
    return oldest;
}

// The client spends time on each one.
std::vector<int> TaskPage::pids(bool only_busy) const {
    constexpr std::size_t most = 16;
    std::vector<int> found;
    for (const gate::Worker& worker : workers_in(page())) {
        const int pid = worker.pid;
        if (pid > 0 && (!only_busy || (worker.oldest_since != 0 && found.size() < most)))
            found.push_back(pid);
    }
    return found;
}

}  // namespace divvy
