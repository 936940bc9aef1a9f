// Finds how many tasks of an app should share a card, from the tasks that finish.
#pragma once

#include <string>

#include "model/config/gpu.h"
#include "model/state/project.h"

namespace divvy {

inline constexpr int most_tuned_tasks = 12;

struct TunedCount {
    int proved = 1;  // each task up to this one has gained over 5%
    int next = 1;    // to run now: one more is a trial
    bool is_settled = false;
};

// `most` is what fits the card.
TunedCount tuned_count(const Tuning& tuning, int most = most_tuned_tasks);

// Under the present share. Begins one if there is none.
CountRecord& record_for(Tuning& tuning, int count);

// Null unless something is known of that version under the card's present driver.
const Tuning* tuning_of(const AppVersionStats* stats, const AppVersion& version, const Gpu& gpu);
// Begins afresh if not.
Tuning& tuning_for(Project& project, const AppVersion& version, const Gpu& gpu);

// Counts a task that has succeeded. `operations` is its server's estimate.
void add_success(Tuning& tuning, const Tally& tally, double operations);

// A record's rate, less as much of the chance in its few tasks as the other records can tell.
double likely_rate(const Tuning& tuning, const CountRecord& record);

// The share for which a step stands.
double share_at(int share_step);

struct TunerNews {
    std::string finding;  // for the log
    std::string advice;   // for a user who has not asked for tuning, once
};

TunerNews learn_count(Project& project, const Task& task, const Tally& tally, const Gpu& gpu,
                      bool is_tuned);

}  // namespace divvy
