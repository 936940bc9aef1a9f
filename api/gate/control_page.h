// The memory that the client shares with the gates. All tasks on a GPU have one such page in
// common, where they keep their budgets and take turns. Each also has one of its own, for what it
// reports, so that no app can speak for another. A task that has left the common page uses that for
// both.
//
// Any process may die or be stopped at any moment, so nothing here is guarded by a lock.
#pragma once

#include <array>
#include <cstddef>

#include "gate/pacing/budget.h"
#include "gate/system.h"

namespace divvy::gate {

inline constexpr int max_seats = 128;
inline constexpr int max_workers = 512;

// One budget of time.
struct Lane {
    std::atomic<std::int64_t> time;          // in millionths; set by the client
    std::atomic<Nanoseconds> paid_until;     // no launch may go before this
    std::atomic<Nanoseconds> charged_until;  // all use before this has been charged
    std::atomic<Nanoseconds> vacated_at;     // when one of its processes last ran out of work
};

// One task's entry.
struct Seat {
    std::atomic<int> lane;  // set by the client

    // The rest is kept in the task's own page.
    SharedFlag has_reported_in;
    SharedFlag proved_time_gate;
    SharedFlag proved_confinement;
    SharedFlag escaped_confinement;  // some of its work ran on more than its units
    SharedFlag escaped_device;       // some ran on another GPU
    SharedFlag lost_device;
    std::atomic<Nanoseconds> longest_kernel;
    std::atomic<Nanoseconds> busy_total;  // the use of the device that it has charged to its lane
    std::atomic<Nanoseconds> held_total;  // in which its work was kept off an idle device
    // How often its budget or another process has held a launch back, and how often neither has.
    std::atomic<std::uint32_t> holds;
    std::atomic<std::uint32_t> launches;
};

// One process. It holds a claim on its entry, which the system drops when it dies.
struct alignas(64) Worker {
    std::atomic<int> pid;
    std::atomic<int> seat;
    std::atomic<int> first_unit;
    std::atomic<int> unit_count;
    std::atomic<Nanoseconds> seen_at;  // renewed while it is busy or waits

    SharedFlag is_busy;  // it has work in flight, or is about to
    // The time that counts as its use of the device. The end may lie ahead.
    std::atomic<Nanoseconds> counted_from;
    std::atomic<Nanoseconds> counted_until;
    // When its work should end, if it will launch no more before then; otherwise 0.
    std::atomic<Nanoseconds> drains_at;

    // In the task's own page: the latest start of its oldest launch, or 0.
    std::atomic<Nanoseconds> oldest_since;
    std::atomic<Nanoseconds> waiting_since;  // 0 unless another process is in its way

    void clear() {
        is_busy = false;
        drains_at = oldest_since = waiting_since = 0;
    }
};

struct ControlPage {
    static constexpr std::uint32_t current_layout = 5;

    std::uint32_t layout;

    // Set by the client.
    SharedFlag enforcing;  // otherwise gates only measure
    SharedFlag one_at_a_time;
    SharedFlag follows_frames;
    SharedFlag times_batches;
    std::atomic<Nanoseconds> longest_backlog;  // 0 where the desktop sets no bound

    // In a task's own page, set by the client or by a gate that finds the common one damaged.
    SharedFlag is_alone;

    // In a task's own page: how long kernels took, and how long they take at their fastest.
    std::atomic<Nanoseconds> judged_total;
    std::atomic<Nanoseconds> fastest_total;

    Bell vacated;
    std::atomic<int> worker_count;  // how many entries were ever used
    std::array<Lane, max_seats> lanes;
    std::array<Seat, max_seats> seats;
    std::array<Worker, max_workers> workers;
};

static_assert(std::atomic<std::int64_t>::is_always_lock_free);

// Gives a file, or -1. The path may be null.
int open_page(const char* path);
void close_page(int file);
// Null unless the file has that size.
void* map_page(int file, std::size_t size);

// Takes the worker's entry for this process, or gives -1 if a live one has it.
int claim_worker(int page_file, int index);
void drop_claim(int page_file, int claim);

// Clears what dead processes left. `own` is the caller's entry, or -1.
void sweep_dead_workers(ControlPage& page, int page_file, int own);

// For how much of that time any of the lane's processes was using the device.
Nanoseconds busy_between(const ControlPage& page, int lane, Nanoseconds from, Nanoseconds until,
                         Nanoseconds now);

// Sets the lane's share of time. GPU time that it has yet to pay for stays unpaid.
void set_time(Lane& lane, std::int64_t time, Nanoseconds now);

// False for a process that has been stopped, whose work on the device has long ended.
inline bool is_awake(const Worker& worker, Nanoseconds now) {
    return now - worker.seen_at < second;
}

// Apps can write to the page, so indices from it are never trusted.
int lane_of(const ControlPage& page, int seat);
int worker_count(const ControlPage& page);

}  // namespace divvy::gate
