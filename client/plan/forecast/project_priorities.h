// BOINC's scheduling priority: a project's recent estimated credit (REC) over its resource share.
#pragma once

#include <utility>
#include <vector>

namespace divvy {

class ProjectPriorities {
public:
    // The smallest runs first. A backup project, whose weight is 0, sorts after all others.
    using SchedPriority = std::pair<bool, double>;

    // Projects are numbered in the order in which they are added.
    void add(double rec, double weight) { accounts_.push_back({rec, weight}); }

    // The priority halfway through `next` more REC. Taken before that work, it would give a small
    // resource share too much, and taken after it, too little.
    SchedPriority sched_priority(int project, double next = 0) const;

    void expect(int project, double work) { accounts_[project].work += work; }

    // The fraction of `work` that each competing project gets if the best priority always runs.
    std::vector<double> divide(double work, const std::vector<bool>& compete) const;

private:
    struct Account {
        double work = 0;
        double weight = 0;
    };

    std::vector<Account> accounts_;
};

}  // namespace divvy
