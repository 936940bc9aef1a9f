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
    explicit Servers(const Stage& stage) : stage_{stage}, sent_(stage.conducts.size()) {}

    SchedulerReply answer(int project, const Contact& contact, bool has_work, Time now);

private:
    // The app that has sent the least work. Null if there is none.
    const Conduct* next_app(int project, const std::string& resource) const;

    const Stage& stage_;
    std::vector<Seconds> sent_;  // by conduct
    int serial_ = 0;
};

}  // namespace divvy
