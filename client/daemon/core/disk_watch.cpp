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
    return context_.state.disk_fault.empty();
}

void DiskWatch::pause(const std::string& cause) {
    if (!context_.state.disk_fault.empty()) return;
    context_.state.disk_fault = cause;
    context_.log.alert(fmt::format("{}: {}", pause_notice, cause));
    timer_.after(retry_interval, [this] { try_again(); });
    context_.changed();
}

// People keep either folder on a disk of its own.
std::string DiskWatch::lack_of(Bytes room) const {
    const DataDir& dir = context_.dir;
    for (const Path& folder : {dir.root(), dir.projects(), dir.slots()}) {
        if (std::string lack = lack_of_room(folder, room); !lack.empty()) return lack;
    }
    return {};
}

void DiskWatch::try_again() {
    if (!lack_of(room_to_resume).empty() || !save_())
        return timer_.after(retry_interval, [this] { try_again(); });
    context_.state.disk_fault.clear();
    context_.log.notices().withdraw(pause_notice);
    context_.log.info("The data directory can be written to again");
    on_recovery();
    context_.changed();
}

}  // namespace divvy
