#include "gate/pacer.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

namespace divvy::gate {
namespace {

constexpr std::int64_t millisecond = 1'000'000;

// An idle lane saves up this much, which covers an app's pauses between kernels.
constexpr std::int64_t idle_credit = 100 * millisecond;
// A lane that another kept waiting may catch up this much.
constexpr std::int64_t most_credit = 1000 * millisecond;
// A lane gives way once it is this far ahead of one that waits.
constexpr std::int64_t quantum = 20 * millisecond;
// How much work may be in flight, with a budget and without. The latter bounds how long a new
// limit takes to bite.
constexpr std::int64_t paced_backlog = 5 * millisecond;
constexpr std::int64_t free_backlog = 40 * millisecond;
constexpr std::int64_t most_in_flight = 1024;

constexpr std::int64_t longest_pause = 10 * millisecond;
constexpr std::int64_t rival_poll = millisecond / 5;
// A process that has not renewed its wish for this long has died or been stopped.
constexpr std::int64_t wish_lifetime = 50 * millisecond;
constexpr std::int64_t sweep_interval = 100 * millisecond;

// Returns the value that was replaced.
template <class T, class Change>
T update(std::atomic<T>& value, Change change) {
    T old = value;
    while (!value.compare_exchange_weak(old, change(old))) {
    }
    return old;
}

}  // namespace

bool Pacer::attach(const char* page_path, int seat, Footprint footprint) {
    if (page_path == nullptr || seat < 0 || seat >= max_seats) return false;
    file_ = open(page_path, O_RDWR | O_CLOEXEC);
    if (file_ < 0 || lseek(file_, 0, SEEK_END) != sizeof(ControlPage)) return false;
    void* const memory =
        mmap(nullptr, sizeof(ControlPage), PROT_READ | PROT_WRITE, MAP_SHARED, file_, 0);
    if (memory == MAP_FAILED) return false;
    page_ = static_cast<ControlPage*>(memory);
    if (page_->layout != ControlPage::current_layout) return false;

    while (worker_ < max_workers && !claim_worker(file_, worker_)) ++worker_;
    if (worker_ == max_workers) return false;
    seat_ = seat;
    footprint_ = footprint;
    worker().busy_since = 0;
    worker().waiting_at = 0;
    worker().seat = seat;
    worker().first_unit = footprint.first_unit;
    worker().unit_count = footprint.unit_count;
    update(page_->worker_count, [&](int count) { return std::max(count, worker_ + 1); });
    return true;
}

void Pacer::begin_launch(bool may_wait_for_work) {
    pthread_mutex_lock(&mutex_);
    std::int64_t now = monotonic_now();
    if (in_flight_ == 0) forfeit_idle_credit(now);
    for (; page_->enforcing; now = monotonic_now()) {
        const bool holds_units = in_flight_ > 0;
        if (may_wait_for_work && in_flight_ >= depth()) {
            pthread_cond_wait(&drained_, &mutex_);
        } else if (const std::int64_t owed = debt(now); owed > 0) {
            pause(std::min(owed, longest_pause));
        } else if (holds_units && !may_wait_for_work) {
            break;
        } else if (must_yield(now) || (!holds_units && !take_units(now))) {
            worker().waiting_at = now;
            pause(rival_poll);
        } else {
            break;
        }
    }
    worker().waiting_at = 0;
    if (in_flight_++ == 0) worker().busy_since = last_event_ = now;
    pthread_mutex_unlock(&mutex_);
}

void Pacer::end_launch() {
    pthread_mutex_lock(&mutex_);
    const std::int64_t now = monotonic_now();
    charge(now);
    // Rises at once and falls slowly, so that one short kernel lets no burst of long ones in.
    const std::int64_t duration = now - last_event_;
    typical_duration_ = std::max(duration, (15 * typical_duration_ + duration) / 16);
    last_event_ = now;
    if (--in_flight_ == 0) worker().busy_since = 0;
    // Waking the app for each of many small kernels would cost more than they do.
    if (in_flight_ <= depth() / 2) pthread_cond_broadcast(&drained_);
    pthread_mutex_unlock(&mutex_);
}

// Time in which the lane wanted nothing is not saved up, but credit from being kept waiting stays.
void Pacer::forfeit_idle_credit(std::int64_t now) {
    if (uncharged_since(*page_, lane_of(*page_, seat_)) != 0) return;
    const std::int64_t idle = now - lane().charged_until;
    update(lane().paid_until, [&](std::int64_t paid) {
        return std::max(paid, std::min(paid + idle, now - idle_credit));
    });
}

std::int64_t Pacer::debt(std::int64_t now) {
    return lane().paid_until - now;
}

int Pacer::depth() {
    const bool paced = lane().time < whole_time;
    const std::int64_t least = paced ? 1 : 2;
    if (typical_duration_ == 0) return static_cast<int>(least);
    const std::int64_t fitting = (paced ? paced_backlog : free_backlog) / typical_duration_;
    return static_cast<int>(std::clamp(fitting, least, most_in_flight));
}

bool Pacer::is_rival(const Worker& other) {
    return lane_of(*page_, other.seat) != lane_of(*page_, seat_) &&
           other.first_unit < footprint_.first_unit + footprint_.unit_count &&
           footprint_.first_unit < other.first_unit + other.unit_count;
}

bool Pacer::must_yield(std::int64_t now) {
    for (int index = 0; index < worker_count(*page_); ++index) {
        const Worker& other = page_->workers[index];
        if (now - other.waiting_at > wish_lifetime || !is_rival(other)) continue;
        const Lane& theirs = page_->lanes[lane_of(*page_, other.seat)];
        if (theirs.paid_until + quantum < lane().paid_until) return true;
    }
    return false;
}

// Marking itself busy before it looks means that of two who try at once, at least one sees the
// other.
bool Pacer::take_units(std::int64_t now) {
    worker().busy_since = now;
    for (int index = 0; index < worker_count(*page_); ++index) {
        const Worker& other = page_->workers[index];
        if (other.busy_since == 0 || !is_rival(other)) continue;
        worker().busy_since = 0;
        if (now - last_sweep_ > sweep_interval) {
            sweep_dead_workers(*page_, file_, worker_);
            last_sweep_ = now;
        }
        return false;
    }
    return true;
}

// The lane pays once for each moment at which any of its processes had work in flight. A process
// that could not be confined pays for the extra units in time.
void Pacer::charge(std::int64_t now) {
    const std::int64_t since = uncharged_since(*page_, lane_of(*page_, seat_));
    const std::int64_t charged =
        update(lane().charged_until, [&](std::int64_t until) { return std::max(until, now); });
    const std::int64_t start = std::max(since, charged);
    if (since == 0 || start >= now) return;
    const std::int64_t busy = (now - start) * footprint_.unit_count / footprint_.planned_count;
    lane().busy_total += busy;
    const std::int64_t time = std::max<std::int64_t>(lane().time, 1);
    const std::int64_t cost = busy / time * whole_time + busy % time * whole_time / time;
    update(lane().paid_until,
           [&](std::int64_t paid) { return std::max(paid, start - most_credit) + cost; });
}

void Pacer::pause(std::int64_t duration) {
    pthread_mutex_unlock(&mutex_);
    const timespec interval{0, duration};
    nanosleep(&interval, nullptr);
    pthread_mutex_lock(&mutex_);
}

}  // namespace divvy::gate
