// Pauses all work while the data directory cannot be written to.
#pragma once

#include <functional>
#include <string>

#include <map>
#include <optional>
#include "daemon/core/clock.h"
#include "daemon/core/log.h"
#include "host/system/data_dir.h"
#include "host/system/files.h"
#include "model/base/result.h"
#include "net/event_loop.h"

namespace divvy {

class DiskWatch {
public:
    // Work goes on once there is room and `save` succeeds. `on_fault` is told why work pauses, and
    // then an empty text.
    DiskWatch(EventLoop& loop, Log& log, const DataDir& dir, std::function<Result<>()> save,
              std::function<void(const std::string&)> on_fault)
        : log_{log},
          dir_{dir},
          save_{std::move(save)},
          on_fault_{std::move(on_fault)},
          timer_{loop} {}

    // Looks, and pauses if it is not. Whoever meets a failure that the disk could explain asks this
    // before blaming a task.
    bool is_sound();
    void pause(const std::string& cause);
    void note_deletion();

    // Whether it is too full for work to go on, as of now.
    bool is_full() const;
    // If writes may be failing for lack of room, the longest that they may have been.
    std::optional<Seconds> time_without_room() const;

    Bytes room_in(const Path& folder);
    // Whether a folder has more room than `room_in` has given since this last said so.
    bool has_more_room();

    // This is called from the loop, again and again while the disk is full.
    Handler on_full;
    Handler on_recovery;

private:
    std::string lack_of(Bytes room) const;
    void note_cause(const std::string& cause);
    void wait_for_mending();
    void try_again();

    Log& log_;
    const DataDir& dir_;
    std::function<Result<>()> save_;
    std::function<void(const std::string&)> on_fault_;
    Timer timer_;
    std::string cause_;  // empty unless work is paused
    Seconds room_seen_at_ = steady_clock();
    std::map<Path, Bytes> least_room_;  // by folder
};

}  // namespace divvy
