// When to let launches go although the work in flight makes no progress. That work may be waiting,
// in a way that the gate cannot see, for something that the app does after the launch that is held.
#pragma once

#include <algorithm>

#include "gate/system.h"

namespace divvy::gate {

class Patience {
public:
    struct Stall {
        Nanoseconds last_progress = 0;
        Nanoseconds held_since = 0;
        Nanoseconds work = 0;             // how long all that is in flight should take
        bool has_waited_for_app = false;  // the process's work has been seen to do so before
    };

    // The kernel may just be long, so only one launch goes at first, and more after each stall.
    bool lets_go(const Stall& stall, Nanoseconds now) {
        if (stall.last_progress > granted_at_) left_ = granted_ = 0;
        if (left_ == 0) {
            const Nanoseconds least = stall.has_waited_for_app ? 50 * millisecond : 5 * second;
            const Nanoseconds stalled = now - std::max(stall.last_progress, stall.held_since);
            if (stalled <= std::max(least, 4 * stall.work)) return false;
            left_ = granted_ = std::clamp(8 * granted_, 1, 1 << 20);
            granted_at_ = now;
        }
        --left_;
        return true;
    }

private:
    int left_ = 0;
    int granted_ = 0;
    Nanoseconds granted_at_ = 0;
};

}  // namespace divvy::gate
