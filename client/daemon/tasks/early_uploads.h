// Outputs that an app hands in while it is still running, with boinc_upload_file.
#pragma once

#include <set>

#include "daemon/core/store.h"
#include "host/system/files.h"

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
    void hash(const Project& project, const File& file);

    EventLoop& loop_;
    Store& store_;
    std::set<Path> hashing_;
};

}  // namespace divvy
