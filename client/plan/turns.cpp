#include "plan/turns.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>

namespace divvy {

void sort_by_debt(std::vector<const Candidate*>& tasks, std::span<const Allotment> weights) {
    std::map<const Project*, double> work_for_weight;
    for (const Candidate* task : tasks) {
        const Project& project = *task->project;
        if (work_for_weight.contains(&project)) continue;
        const auto weight = std::ranges::find(weights, project.url, &Allotment::project_url);
        work_for_weight[&project] = weight == weights.end() || weight->share.is_zero()
                                        ? std::numeric_limits<double>::infinity()
                                        : project.recent_work / weight->share.fraction();
    }
    std::ranges::stable_sort(tasks, {}, [&](const Candidate* each) {
        return std::tuple{work_for_weight.at(each->project), each->task->deadline,
                          each->task->received};
    });
}

Turn choose_turn(std::span<const Candidate* const> tasks, Seconds turn_length, Time now) {
    const auto running = std::ranges::find_if(
        tasks, [](const Candidate* each) { return each->is_in(RunPhase::running); });
    // An empty slice changes hands at no cost.
    Turn turn{tasks.front(), now};
    if (running != tasks.end()) turn = {*running, (*running)->run->placement.seat->turn_began};

    const std::string holder = turn.holder->app_key();
    const auto is_rival = [&](const Candidate* each) { return each->app_key() != holder; };
    if (std::ranges::none_of(tasks, is_rival)) return turn;

    const double turns_had = std::floor((now - turn.began) / turn_length);
    turn.is_ending = turns_had >= 1 && is_rival(tasks.front());
    turn.review_at = turn.began + (turns_had + 1) * turn_length;
    return turn;
}

}  // namespace divvy
