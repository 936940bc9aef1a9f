// What an app tells the client, through shared memory and through files in its slot.
#pragma once

#include <optional>
#include <string>

#include "model/base/units.h"
#include "model/state/task.h"

namespace divvy {

struct AppStatus {
    std::optional<Seconds> cpu_time;
    std::optional<Seconds> checkpoint_cpu_time;  // a new value is the sign of a checkpoint
    std::optional<double> fraction_done;
    CountedOperations operations;
    bool waits_for_network = false;
    std::optional<bool> wants_to_compute;  // from a sporadic app
    // From a wrapper, of the virtual machine or container that does its work.
    std::optional<int> other_pid;
    std::optional<Bytes> memory;
};

// Where a manager finds a task's graphics, and its virtual machine's console.
struct AppViews {
    std::string web_graphics_url;
    std::string remote_desktop;
};

// What the client tells each app once a second.
struct Heartbeat {
    Bytes memory;
    Bytes memory_limit;
    bool is_network_suspended = false;
    std::optional<bool> may_compute;  // for a sporadic app, which otherwise may ask to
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
