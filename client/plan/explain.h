// Putting a plan's reasons into the form that users are shown.
#pragma once

#include <map>
#include <optional>

#include "model/plan/explanation.h"
#include "plan/decisions.h"

namespace divvy {

// With the share that it can expect of its devices while it runs.
Seconds time_left(const Project& project, const Task& task, const Forecast& ahead,
                  const State& state);

// Answers from decisions that were made of this world, without planning again.
class Explainer {
public:
    Explainer(const World& world, const Decisions& decisions);

    // Absent if it is to run, or has no work left.
    std::optional<Wait> wait_of(const Project& project, const Task& task) const;

    // Of every task, or only of those with that name.
    Explanation explanation(const std::string& task_name = "", bool names_programs = false) const;

private:
    // Null unless it is to run.
    const Placement* placement_of(const Task& task) const;
    std::string how_it_is_shrunk(const Placement& placement, bool names_programs) const;
    std::string program_behind(const Wait& reason) const;
    TaskExplanation explain(const Project& project, const Task& task, bool names_programs) const;
    std::vector<ProjectExplanation> explain_projects() const;

    World world_;
    const Decisions& decisions_;
    std::map<const Task*, const Placement*> placed_;
};

}  // namespace divvy
