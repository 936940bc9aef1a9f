#include "plan/forecast/project_priorities.h"

#include <algorithm>
#include <span>

namespace divvy {

ProjectPriorities::SchedPriority ProjectPriorities::sched_priority(int project, double next) const {
    const Account& account = accounts_[project];
    const double work = account.work + next / 2;
    return {account.weight <= 0, account.weight > 0 ? work / account.weight : work};
}

// The projects with the least REC for their weight are raised to one common ratio.
std::vector<double> ProjectPriorities::divide(double work, const std::vector<bool>& compete) const {
    std::vector<int> order;
    for (int project = 0; project < std::ssize(accounts_); ++project) {
        if (compete[project] && accounts_[project].weight > 0) order.push_back(project);
    }
    std::ranges::sort(order, {}, [&](int project) { return sched_priority(project); });
    double total = work;
    double weight = 0;
    std::size_t reached = 0;
    for (const int project : order) {
        if (reached > 0 && total / weight <= sched_priority(project).second) break;
        total += accounts_[project].work;
        weight += accounts_[project].weight;
        ++reached;
    }
    std::vector<double> parts(accounts_.size());
    for (const int project : std::span{order}.first(work > 0 ? reached : 0)) {
        const Account& account = accounts_[project];
        parts[project] =
            std::clamp((total / weight * account.weight - account.work) / work, 0.0, 1.0);
    }
    return parts;
}

}  // namespace divvy
