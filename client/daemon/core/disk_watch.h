// Pauses all work while the data directory cannot be written to.
#pragma once

#include "daemon/core/context.h"
#include "model/base/result.h"

namespace divvy {

class DiskWatch {
public:
    // Work goes on once there is room and `save` succeeds.
    DiskWatch(Context& context, std::function<Result<>()> save)
        : context_{context}, save_{std::move(save)}, timer_{context.loop} {}

    // Looks, and pauses if it is not. Whoever meets a failure that the disk could explain asks this
    // before blaming a task.
    bool is_sound();

    void pause(const std::string& cause);

    Handler on_recovery;

private:
    std::string lack_of(Bytes room) const;
    void try_again();

    Context& context_;
    std::function<Result<>()> save_;
    Timer timer_;
};

}  // namespace divvy
