// What is remembered of GPU tasks that have failed, and of the app versions that they belong to.
#pragma once

#include <string>
#include <vector>

#include "model/base/units.h"
#include "model/state/app.h"
#include "model/state/task.h"

namespace divvy {

// How much of its enforcement a task does without. A greater one is weaker. The numbers are stored.
enum class Fallback {
    none = 0,
    time_gate = 1,  // in place of a mechanism in space
    no_gate = 2,    // nothing is loaded, and suspend_cycle holds the limit
};

struct TaskRetry {
    TaskId task;
    Fallback fallback = Fallback::none;  // for its next try
    std::string driver;                  // that it failed on
    int strikes = 0;                     // hangs, and losses of the GPU that were its own
    int shared_losses = 0;               // of the GPU, together with other tasks
    int runs_alone = 0;                  // that it was given, to see whether it causes those
    Seconds alone_until{};               // by its elapsed time
};

// A task that failed, and then finished with a weaker mechanism.
struct Cure {
    std::string task;
    Fallback fallback = Fallback::none;
    Time time;
};

// One app version on one driver.
struct AppRetries {
    std::string project_url;
    Build build;
    std::string driver;

    Fallback fallback = Fallback::none;  // that its tasks start with
    Time confirmed;                      // when a task last showed the need for that
    std::vector<Cure> cures;             // that are still too few to go by

    int futile = 0;     // tasks in a row that failed with every mechanism
    int unretried = 0;  // failures that were reported at once since the last of those
    Time last_futile;
};

struct Retries {
    std::vector<TaskRetry> tasks;
    std::vector<AppRetries> apps;
};

}  // namespace divvy
