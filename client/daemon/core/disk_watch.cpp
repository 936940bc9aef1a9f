#include "daemon/core/disk_watch.h"
#include <algorithm>

namespace divvy {
namespace {

// Apps get no warning, so work stops a little before the last byte.
constexpr Bytes least_room{8 << 20};
constexpr Bytes room_to_resume{16 << 20};
constexpr Seconds retry_interval{5};
constexpr std::string_view pause_notice =
    "Work is paused until Divvy can write to its data directory";

}  // namespace

bool DiskWatch::is_sound() {
    const std::string lack = lack_of(least_room);
    lack.empty() ? void(room_seen_at_ = steady_clock()) : pause(lack);
    return cause_.empty();
}

void DiskWatch::pause(const std::string& cause) {
    if (!cause_.empty()) return;
    note_cause(cause);
    timer_.after(Seconds{0}, [this] { wait_for_mending(); });
}

void DiskWatch::wait_for_mending() {
    timer_.after(retry_interval, [this] { try_again(); });
    if (is_full()) on_full();
}

void DiskWatch::note_cause(const std::string& cause) {
    if (std::exchange(cause_, cause) == cause) return;
    on_fault_(cause);
    log_.notices().withdraw(pause_notice);
    cause.empty() ? log_.info("The data directory can be written to again")
                  : log_.alert(fmt::format("{}: {}", pause_notice, cause));
}

void DiskWatch::note_deletion() {
    if (cause_ == full_disk_phrase && lack_of(room_to_resume).empty())
        timer_.after(Seconds{0}, [this] { try_again(); });
}

bool DiskWatch::is_full() const {
    return lack_of(least_room) == full_disk_phrase;
}

std::optional<Seconds> DiskWatch::time_without_room() const {
    constexpr Bytes last_blocks{1 << 20};
    // Some file systems round a file's time to two seconds.
    constexpr Seconds margin{2};
    if (lack_of(last_blocks) != full_disk_phrase) return std::nullopt;
    return steady_clock() - room_seen_at_ + margin;
}

Bytes DiskWatch::room_in(const Path& folder) {
    const Bytes room = free_space(folder);
    Bytes& least = least_room_.try_emplace(folder, room).first->second;
    least = std::min(least, room);
    return room;
}

bool DiskWatch::has_more_room() {
    constexpr Bytes worth_a_plan{4 << 20};
    bool has_more = false;
    for (auto& [folder, least] : least_room_) {
        const Bytes room = room_in(folder);
        if (room < least + worth_a_plan) continue;
        has_more = true;
        least = room;
    }
    return has_more;
}

// People keep either folder on a disk of its own.
std::string DiskWatch::lack_of(Bytes room) const {
    for (const Path& folder : {dir_.root(), dir_.projects(), dir_.slots()}) {
        if (std::string lack = lack_of_room(folder, room); !lack.empty()) return lack;
    }
    return {};
}

void DiskWatch::try_again() {
    std::string cause = lack_of(room_to_resume);
    if (cause.empty()) {
        if (const Result<> saved = save_(); !saved) cause = saved.error();
    }
    note_cause(cause);
    cause.empty() ? on_recovery() : wait_for_mending();
}

}  // namespace divvy
