// Who holds a card's video memory: each task, and other programs together.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "model/plan/senses.h"
#include "model/state/app.h"
#include "model/state/task.h"

namespace divvy {

struct TaskMemory {
    TaskId task;
    std::optional<Bytes> listed;  // by the driver, for its processes
    Bytes expected;               // from earlier tasks of its app
    bool has_computed = false;    // a kernel has ended
    bool has_gate = false;        // which would tell of that
    Build build;
};

struct MemorySample {
    Bytes total;
    Bytes used;
    std::vector<TaskMemory> tasks;
    bool yields = false;
    bool has_other_user = false;
    Seconds now{};
};

struct MemoryLedger {
    struct Entry {
        Build build;
        Bytes taken;
        Bytes peak;
        Seconds began{};
        Seconds changed_at{};
        bool has_computed = false;
        bool is_listed = false;
        bool is_settled = false;  // it has taken what it needs, as far as can be told
    };
    struct Finding {
        TaskId task;
        Bytes peak;
        bool is_final = false;
        Build build;
    };

    std::map<TaskId, Entry> tasks;
    Bytes used;
    std::optional<Bytes> others;
    Bytes lasting_others;   // the lesser of the last two
    Bytes others_at_start;  // when a task last joined
    Seconds short_until{};
    Bytes others_at_shortage;

    std::vector<Finding> findings;  // of the last sample
    std::optional<VideoMemory> memory;
};

// Where the driver does not list a task's memory, the task is charged with what the card's use has
// grown by since it began.
MemoryLedger next_step(MemoryLedger ledger, const MemorySample& sample);

// What tasks may have beside `others`.
VideoMemory room_beside(Bytes others, Bytes total, bool is_wanted_by_others, bool is_short);

}  // namespace divvy
