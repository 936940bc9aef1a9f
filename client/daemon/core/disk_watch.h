// Pauses all work while the data directory cannot be written to.
#pragma once

#include <functional>
#include <string>

#include "daemon/core/log.h"
#include "host/system/data_dir.h"
#include "model/base/result.h"
#include "net/event_loop.h"

namespace divvy {

class DiskWatch {
public:
    // Work goes on once there is room and `save` succeeds. `on_fault` is told why work pauses, and
    // then an empty text.
    DiskWatch(EventLoop& loop, Log& log, const DataDir& dir, std::function<Result<>()> save,
              std::function<void(std::string)> on_fault)
        : log_{log},
          dir_{dir},
          save_{std::move(save)},
          on_fault_{std::move(on_fault)},
          timer_{loop} {}

    // Looks, and pauses if it is not. Whoever meets a failure that the disk could explain asks this
    // before blaming a task.
    bool is_sound();
    void pause(const std::string& cause);

    Handler on_recovery;

private:
    std::string lack_of(Bytes room) const;
    void try_again();

    Log& log_;
    const DataDir& dir_;
    std::function<Result<>()> save_;
    std::function<void(std::string)> on_fault_;
    Timer timer_;
    bool is_paused_ = false;
};

}  // namespace divvy
