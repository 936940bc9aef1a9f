// The processes of a task, as its keeper signals and ends them.
#pragma once

#include "host/app/keeper.h"
#include "host/process/process_table.h"

namespace divvy {

class KeptTree {
public:
    // Of the calling process.
    explicit KeptTree(bool starts_services);

    bool starts_services() const { return tree_.starts_services; }

    // For any order but `claim`.
    void obey(Order order) const;
    void claim(int pid);

    // Kills what is left of it, and waits for that to be gone.
    void end() const;

private:
    ProcessTable read() const;
    void signal(int number) const;

    TaskTree tree_;
};

}  // namespace divvy
