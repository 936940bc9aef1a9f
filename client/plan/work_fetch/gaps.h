// The instances that the plan in force really leaves idle. The forecast takes work as a fluid, and
// so misses those beside a wide task, or behind a limit that several apps share.
#pragma once

#include <vector>

#include "plan/work_fetch/shortfall.h"

namespace divvy {

class Gaps {
public:
    Gaps(const Plan& plan, const Forecast& ahead, const World& world);

    // The instances that new tasks of that offer could take at once.
    double open_to(const Offer& offer) const;

    // They are then no longer open to the next.
    void fill(const Offer& offer, double instances);

private:
    // What a queue's tasks on hand say of further ones.
    struct Outlook {
        int waiting = 0;  // that could run, and do not
        Bytes memory;
    };

    void look_at_tasks(const Plan& plan, const World& world);
    bool fits(const Queue& queue, const PoolUsage& use) const;

    const Forecast& ahead_;
    std::vector<double> idle_;  // by pool
    Bytes memory_;
    std::vector<Outlook> outlooks_;  // by queue
};

}  // namespace divvy
