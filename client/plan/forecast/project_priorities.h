// Which project is most owed work.
#pragma once

#include <utility>
#include <vector>

namespace divvy {

class ProjectPriorities {
public:
    // Less is more owed. A project without weight comes after all that have some.
    using SchedPriority = std::pair<bool, double>;

    // Projects are numbered in the order in which they are added.
    void add(double rec, double weight) { accounts_.push_back({rec, weight}); }

    // As it will stand halfway through `next` more work. Judged before that work, a small share
    // would get too much, and after it too little.
    SchedPriority sched_priority(int project, double next = 0) const;

    void expect(int project, double work) { accounts_[project].work += work; }

    // The part of `work` that each of those who `compete` gets if it always goes to the most owed.
    std::vector<double> divide(double work, const std::vector<bool>& compete) const;

private:
    struct Account {
        double work = 0;
        double weight = 0;
    };

    std::vector<Account> accounts_;
};

}  // namespace divvy
