#include "daemon/core/disk_watch.h"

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
    if (const std::string lack = lack_of(least_room); !lack.empty()) pause(lack);
    return !is_paused_;
}

void DiskWatch::pause(const std::string& cause) {
    if (std::exchange(is_paused_, true)) return;
    on_fault_(cause);
    log_.alert(fmt::format("{}: {}", pause_notice, cause));
    timer_.after(retry_interval, [this] { try_again(); });
}

// People keep either folder on a disk of its own.
std::string DiskWatch::lack_of(Bytes room) const {
    for (const Path& folder : {dir_.root(), dir_.projects(), dir_.slots()}) {
        if (std::string lack = lack_of_room(folder, room); !lack.empty()) return lack;
    }
    return {};
}

void DiskWatch::try_again() {
    if (!lack_of(room_to_resume).empty() || !save_())
        return timer_.after(retry_interval, [this] { try_again(); });
    is_paused_ = false;
    on_fault_({});
    log_.notices().withdraw(pause_notice);
    log_.info("The data directory can be written to again");
    on_recovery();
}

}  // namespace divvy
