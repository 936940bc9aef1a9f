// What has been learned of an app by running it, which no server says.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "model/base/units.h"
#include "model/state/tuning.h"

namespace divvy {

// The numbers are stored.
enum class Fp64Need {
    unknown = 0,
    none = 1,       // a task has finished on a card without it
    suspected = 2,  // a task has failed on such a card, and is being tried on another
    proved = 3,
};

struct AppVersionStats {
    std::string app;
    std::string plan_class;
    // By GPU id, or "CPU": the operations by a workunit's estimate that a task does in a second.
    std::map<std::string, double, std::less<>> speeds;
    std::optional<double> cpu_use;        // the CPUs that one GPU task keeps busy
    std::optional<double> memory_part;    // of its bound, that a task comes to use
    std::optional<Seconds> time_allowed;  // from arrival to deadline, for the last that came
    // By GPU id: the bytes of video memory that a task of that version number takes.
    std::map<std::string, double, std::less<>> video_memory;
    std::optional<int> video_memory_version;
    // Not stored: the GPUs on which a task has failed beside others before it could be measured.
    std::set<std::string> to_measure_alone;
    std::map<std::string, Tuning, std::less<>> tunings;  // by GPU id

    Fp64Need fp64 = Fp64Need::unknown;
    int fp64_version = 0;      // of the app, as the next one may differ
    std::string fp64_witness;  // the task whose fate settles a suspicion
};

}  // namespace divvy
