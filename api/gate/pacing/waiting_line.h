// The order of the threads that wait for room on the device. Without one, a long kernel would wait
// for ever behind another thread's short ones. A thread is known by the time at which it came.
#pragma once

#include "gate/system.h"

namespace divvy::gate {

class WaitingLine {
public:
    // A thread that has not looked for a while is suspended, and loses its place.
    bool is_behind_another(Nanoseconds came, Nanoseconds now) const {
        return first_ != 0 && first_ < came && now - looked_at_ < 50 * millisecond;
    }

    void wait(Nanoseconds came, Nanoseconds now) {
        if (is_behind_another(came, now)) return;
        first_ = came;
        looked_at_ = now;
    }

    void leave(Nanoseconds came) {
        if (first_ == came) first_ = 0;
    }

private:
    Nanoseconds first_ = 0;
    Nanoseconds looked_at_ = 0;
};

}  // namespace divvy::gate
