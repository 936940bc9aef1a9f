// What is remembered of an app's hung kernels on one GPU.
#pragma once

#include <string>
#include <vector>

#include "model/base/units.h"

namespace divvy {

struct HangRecord {
    std::string project_url;
    std::string app;  // empty, like the URL, for losses of the GPU that several tasks shared
    std::string gpu_id;
    int strikes = 0;    // since the app last finished a task there
    int doublings = 0;  // of the time that one kernel may take
    Time last_hang;
    std::vector<std::string> tasks;  // that drew the strikes, where that is known
};

}  // namespace divvy
