// Tells the tasks' own processes on a card from those of other programs.
#pragma once

#include <map>
#include <span>
#include <string>

#include "model/state/sensors.h"
#include "model/state/task.h"

namespace divvy {

struct TaskProcess {
    TaskId task;
    int keeper = 0;
    bool has_container = false;  // whose processes are its engine's, and not the keeper's
};

// What the programs that BOINC gives way to use of a card, in all.
struct OthersUse {
    double compute = 0;
    double video = 0;
    std::string program;  // the one that uses most

    // An encoder has an engine of its own, and needs only some of the rest to be fed.
    double level() const;
};

struct CardUsers {
    OthersUse others;
    std::map<TaskId, Bytes> task_memory;  // of those whose processes are listed with any
    bool has_stranger = false;            // any process that is not the client's, busy or not
    int unseen_pid = 0;                   // a busy one that is not among this computer's processes
};

// `lineages` is by process id, and `tasks` are those on the card.
CardUsers sort_users(std::span<const ProgramUse> programs, const std::map<int, Lineage>& lineages,
                     std::span<const TaskProcess> tasks, int client);

}  // namespace divvy
