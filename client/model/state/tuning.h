// What has been measured of running several tasks of one app at once on one card.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/state/task.h"
#include "model/state/work_sums.h"

namespace divvy {

// The tasks that have run so many at once, under about one share.
struct CountRecord {
    int share_step = 0;
    int count = 1;
    WorkSums sums;       // GFLOP by the server's estimate, in seconds of the whole card
    double busy = 0;     // the time in which the batch had work on the card
    double allowed = 0;  // and that which it might have used
    int successes = 0;
    int failures = 0;  // of tasks that then succeeded without the crowd
    int futile = 0;    // and of those that failed again

    double fill() const { return allowed > 0 ? std::min(1.0, busy / allowed) : 1; }
};

struct Tuning {
    // The records hold for these alone.
    int version_num = 0;
    std::string driver;

    int share_step = 0;  // of the last task: by how many fifths its share was below the whole
    std::vector<CountRecord> records;
    std::map<TaskId, int> doubts;  // the tasks of any app that have failed beside so many of these
    double timed_count = 1;        // at which the app's speed on the card was learned
    int told_count = 0;            // that the log has last given as the best; not stored
    bool has_advised = false;
};

}  // namespace divvy
