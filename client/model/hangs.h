// What is remembered of an app's hung kernels on one GPU.
#pragma once

#include <string>

#include "model/units.h"

namespace divvy {

struct HangRecord {
    std::string project_url;
    std::string app;
    std::string gpu_id;
    int strikes = 0;    // since the app last finished a task there
    int doublings = 0;  // of the time that one kernel may take
    Time last_hang;
};

}  // namespace divvy
