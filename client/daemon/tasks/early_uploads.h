// Outputs that an app hands in while it is still running, with boinc_upload_file.
#pragma once

#include <set>

#include "daemon/core/store.h"
#include "host/system/files.h"
#include "state/task_events.h"

namespace divvy {

// A request is a file in the slot. It stays until it is answered, and so outlasts a restart.
class EarlyUploads {
public:
    struct Outcome {
        bool has_open_request = false;
        bool has_answered = false;
    };

    EarlyUploads(EventLoop& loop, Store& store) : loop_{loop}, store_{store} {}

    // Takes each of the task's requests as far as it can go now.
    Outcome follow(const Project& project, const Task& task);

private:
    void seal(const Project& project, const Task& task, const File& file, const Path& written);
    void hand_in(const TaskId& task, const Path& draft, const Path& path,
                 const task_event::Output& sealed);

    EventLoop& loop_;
    Store& store_;
    std::set<Path> sealing_;
};

}  // namespace divvy
