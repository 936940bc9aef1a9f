// What an app tells the client, through shared memory and through files in its slot.
#pragma once

#include <optional>
#include <string>

#include "model/base/units.h"

namespace divvy {

struct AppStatus {
    std::optional<Seconds> cpu_time;
    std::optional<Seconds> checkpoint_cpu_time;  // a new value is the sign of a checkpoint
    std::optional<double> fraction_done;
};

// boinc_finish_called
struct FinishNote {
    int status = 0;
    std::string message;
    bool is_notice = false;
};

// boinc_temporary_exit
struct TemporaryExit {
    Seconds delay{};
    std::string reason;
    bool is_notice = false;
};

}  // namespace divvy
