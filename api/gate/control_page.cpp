#include "gate/control_page.h"

#include <algorithm>

namespace divvy::gate {

void sweep_dead_workers(ControlPage& page, int page_file, int own) {
    for (int index = 0; index < worker_count(page); ++index) {
        Worker& worker = page.workers[index];
        const bool is_blank = worker.busy_since == 0 && worker.waiting_since == 0;
        const int claim = index == own || is_blank ? -1 : claim_worker(page_file, index);
        if (claim < 0) continue;
        worker.busy_since = worker.oldest_since = worker.waiting_since = 0;
        drop_claim(page_file, claim);
    }
}

Nanoseconds uncharged_since(const ControlPage& page, int lane, Nanoseconds now) {
    Nanoseconds earliest = 0;
    for (int index = 0; index < worker_count(page); ++index) {
        const Worker& worker = page.workers[index];
        const Nanoseconds since = worker.busy_since;
        if (since == 0 || !is_awake(worker, now) || lane_of(page, worker.seat) != lane) continue;
        earliest = earliest == 0 ? since : std::min(earliest, since);
    }
    return earliest == 0 ? 0 : std::max(earliest, page.lanes[lane].charged_until.load());
}

int lane_of(const ControlPage& page, int seat) {
    return std::clamp(page.seats[std::clamp(seat, 0, max_seats - 1)].lane.load(), 0, max_seats - 1);
}

int worker_count(const ControlPage& page) {
    return std::clamp(page.worker_count.load(), 0, max_workers);
}

}  // namespace divvy::gate
