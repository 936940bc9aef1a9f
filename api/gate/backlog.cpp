#include "gate/backlog.h"

#include <algorithm>

namespace divvy::gate {

bool Backlog::has_work_in(const void* owner) const {
    return std::any_of(launches_.begin(), launches_.begin() + count_, [&](const Launch& launch) {
        return launch.queue == owner || launch.context == owner;
    });
}

void Backlog::add(const Launch& launch) {
    launches_[count_++] = launch;
    expected_total_ += launch.expected;
}

void Backlog::remove_finished() {
    const std::span<Launch> all = launches();
    count_ = std::remove_if(all.begin(), all.end(),
                            [](const Launch& launch) { return launch.is_over(); }) -
             all.begin();
    expected_total_ = 0;
    for (const Launch& launch : launches()) expected_total_ += launch.expected;
}

void poll_launches(std::span<Launch> launches) {
    std::array<const void*, 32> busy_queues{};
    std::size_t busy_count = 0;
    for (Launch& launch : launches) {
        if (launch.is_over()) continue;
        if (std::ranges::count(std::span{busy_queues}.first(busy_count), launch.queue) > 0)
            continue;
        launch.state = launch.poll(launch);
        if (!launch.is_over() && busy_count < busy_queues.size())
            busy_queues[busy_count++] = launch.queue;
    }
}

}  // namespace divvy::gate
