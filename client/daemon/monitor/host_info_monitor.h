// Keeps up the facts about the computer that change slowly and raise no events.
#pragma once

#include "daemon/core/store.h"

namespace divvy {

class HostInfoMonitor {
public:
    HostInfoMonitor(Context& context, Store& store)
        : context_{context}, store_{store}, timer_{context.loop} {}

    // To be called before each plan.
    void keep_up();

    void run_benchmarks();

    // Whether servers can yet be told what the computer is.
    bool is_complete() const;

private:
    void look_for_virtualisers();
    void look_around();

    Context& context_;
    Store& store_;
    Timer timer_;
    Time booted_;
    int looks_ = 0;
    std::optional<std::pair<bool, bool>> virtualisers_wanted_;
    bool is_looking_ = false;
    bool is_benchmarking_ = false;
};

}  // namespace divvy
