// The memory that the client shares with the gate in every app on one GPU, and the environment
// through which a gate finds its place.
//
// Any process may die or be stopped at any moment, so nothing here is guarded by a lock. Times are
// nanoseconds on the monotonic clock.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace divvy::gate {

// The device and its units come by environment, so they hold even if the page cannot be opened.
namespace variable {
inline constexpr const char* platform = "DIVVY_GATE_PLATFORM";  // "<name> | <version>"
inline constexpr const char* device = "DIVVY_GATE_DEVICE";      // among all of the platform's
inline constexpr const char* first_unit = "DIVVY_GATE_FIRST_UNIT";
inline constexpr const char* unit_count = "DIVVY_GATE_UNIT_COUNT";
inline constexpr const char* pose_vendor = "DIVVY_GATE_POSE_VENDOR";  // only for a posing CPU
inline constexpr const char* page = "DIVVY_GATE_PAGE";
inline constexpr const char* seat = "DIVVY_GATE_SEAT";
}  // namespace variable

inline constexpr const char* platform_separator = " | ";
inline constexpr std::int64_t whole_time = 1'000'000;
inline constexpr int max_seats = 128;
inline constexpr int max_workers = 512;

// One budget of time.
struct Lane {
    std::atomic<std::int64_t> time;           // in millionths; set by the client
    std::atomic<std::int64_t> paid_until;     // no launch before this
    std::atomic<std::int64_t> charged_until;  // the end of the last work that was charged
    std::atomic<std::int64_t> busy_total;     // how long the lane has had work on the device
};

// One task.
struct Seat {
    std::atomic<int> lane;  // set by the client
    std::atomic<bool> proved_time_gate;
    std::atomic<bool> proved_sub_device;
};

// One process. It holds a record lock on the page's byte of the same index, which the kernel
// releases when it dies.
struct Worker {
    std::atomic<int> seat;
    std::atomic<int> first_unit;
    std::atomic<int> unit_count;
    std::atomic<std::int64_t> busy_since;  // 0 with no work in flight
    std::atomic<std::int64_t> waiting_at;  // when it last found another lane in its way
};

struct ControlPage {
    static constexpr std::uint32_t current_layout = 1;

    std::uint32_t layout;
    std::atomic<bool> enforcing;    // otherwise gates only measure
    std::atomic<int> worker_count;  // how many entries were ever used
    std::array<Lane, max_seats> lanes;
    std::array<Seat, max_seats> seats;
    std::array<Worker, max_workers> workers;
};

static_assert(std::atomic<std::int64_t>::is_always_lock_free);

std::int64_t monotonic_now();

// Takes the worker's entry for this process, unless a live one has it.
bool claim_worker(int page_file, int index);

// Clears what dead processes left. `own` is the caller's entry, or -1.
void sweep_dead_workers(ControlPage& page, int page_file, int own);

// Since when the lane has had work in flight that is not yet charged, or 0.
std::int64_t uncharged_since(const ControlPage& page, int lane);

// Apps can write to the page, so indices from it are never trusted.
int lane_of(const ControlPage& page, int seat);
int worker_count(const ControlPage& page);

}  // namespace divvy::gate
