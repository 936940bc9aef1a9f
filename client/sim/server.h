// The projects' schedulers in a simulation.
#pragma once

#include <vector>

#include "model/plan/contact.h"
#include "sim/sim_host.h"

namespace divvy {

// Like BOINC's, they fill a request by their own estimates, take turns among their apps, and know
// nothing of the user's settings or of what an app needs of a card.
class Servers {
public:
    explicit Servers(const SimHost& sim) : sim_{sim}, sent_(sim.sim_apps.size()) {}

    SchedulerReply answer(int project, const Contact& contact, bool has_work, Time now);

private:
    // The app that has sent the least work. Null if there is none.
    const SimApp* next_app(int project, const std::string& resource) const;

    const SimHost& sim_;
    std::vector<Seconds> sent_;  // by app
    int serial_ = 0;
};

}  // namespace divvy
