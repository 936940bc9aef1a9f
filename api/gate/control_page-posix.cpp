#include "gate/control_page.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace divvy::gate {
namespace {

bool set_lock(int file, int index, short type) {
    struct flock lock {};
    lock.l_type = type;
    lock.l_start = index;
    lock.l_len = 1;
    return fcntl(file, F_OFD_SETLK, &lock) == 0;
}

}  // namespace

void* map_page(int file, std::size_t size) {
    if (lseek(file, 0, SEEK_END) != static_cast<off_t>(size)) return nullptr;
    void* const memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return memory == MAP_FAILED ? nullptr : memory;
}

bool claim_worker(int page_file, int index) {
    return set_lock(page_file, index, F_WRLCK);
}

void sweep_dead_workers(ControlPage& page, int page_file, int own) {
    for (int index = 0; index < worker_count(page); ++index) {
        Worker& worker = page.workers[index];
        const bool is_blank = worker.busy_since == 0 && worker.waiting_since == 0;
        if (index == own || is_blank || !claim_worker(page_file, index)) continue;
        worker.busy_since = worker.oldest_since = worker.waiting_since = 0;
        set_lock(page_file, index, F_UNLCK);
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
