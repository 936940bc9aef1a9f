#include "gate/control_page.h"

#include <algorithm>

namespace divvy::gate {

void sweep_dead_workers(ControlPage& page, int page_file, int own) {
    for (int index = 0; index < worker_count(page); ++index) {
        Worker& worker = page.workers[index];
        const bool is_blank =
            !worker.is_busy && worker.waiting_since == 0 && worker.oldest_since == 0;
        const int claim = index == own || is_blank ? -1 : claim_worker(page_file, index);
        if (claim < 0) continue;
        worker.clear();
        drop_claim(page_file, claim);
    }
}

// Each round takes the interval that begins first, so no moment counts twice.
Nanoseconds busy_between(const ControlPage& page, int lane, Nanoseconds from, Nanoseconds until,
                         Nanoseconds now) {
    const int count = worker_count(page);
    Nanoseconds total = 0;
    for (int round = 0; round < count && from < until; ++round) {
        Nanoseconds first_start = until;
        Nanoseconds its_end = until;
        for (int index = 0; index < count; ++index) {
            const Worker& worker = page.workers[index];
            if (!worker.is_busy || !is_awake(worker, now) || lane_of(page, worker.seat) != lane)
                continue;
            const Nanoseconds start = std::max(worker.counted_from.load(), from);
            const Nanoseconds end = std::min(worker.counted_until.load(), until);
            if (start >= end || start >= first_start) continue;
            first_start = start;
            its_end = end;
        }
        total += its_end - first_start;
        from = its_end;
    }
    return total;
}

void set_time(Lane& lane, std::int64_t time, Nanoseconds now) {
    const std::int64_t old_time = lane.time.exchange(time);
    update(lane.paid_until,
           [&](Nanoseconds paid) { return paid_after_change(paid, old_time, time, now); });
}

int lane_of(const ControlPage& page, int seat) {
    return std::clamp(page.seats[std::clamp(seat, 0, max_seats - 1)].lane.load(), 0, max_seats - 1);
}

int worker_count(const ControlPage& page) {
    return std::clamp(page.worker_count.load(), 0, max_workers);
}

}  // namespace divvy::gate
