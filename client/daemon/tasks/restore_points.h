// Keeps a restore point for each running task, and goes back to it after a run that did not end in
// order.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "daemon/core/store.h"
#include "host/app/restore_point.h"
#include "state/task_events.h"

namespace divvy {

// All that is needed to ready a task's files for another run, on any thread.
struct Resumption {
    TaskPlaces places;
    Path point_path;
    RestorePoint point;  // without files
    bool is_virtual = false;
};

struct Resumed {
    std::optional<task_event::RolledBack> roll_back;
    std::vector<TaskFile> files;  // without contents
};

// Afterwards the files are whole, and the restore point is of them.
Result<Resumed> ready_to_resume(const Resumption& resumption);

class RestorePoints {
public:
    RestorePoints(EventLoop& loop, Store& store) : loop_{loop}, store_{store} {}

    // `files` are those of its restore point, if it has one.
    void begin(const TaskId& id, std::vector<TaskFile> files);
    void end(const TaskId& id) { followed_.erase(id); }

    // Makes those that are due, one after the other.
    void keep_up();

private:
    struct Followed {
        std::vector<TaskFile> files;
        Seconds began{};
        Seconds made{};
        Seconds not_before{};
        Seconds checkpoint{};  // its elapsed time
    };

    void make(const TaskId& id, Followed& followed);

    EventLoop& loop_;
    Store& store_;
    std::map<TaskId, Followed> followed_;
    bool is_busy_ = false;
};

}  // namespace divvy
