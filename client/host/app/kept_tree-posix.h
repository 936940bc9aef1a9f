// The processes of a task, as its keeper signals and ends them.
#pragma once

#include "host/app/keeper.h"
#include "host/process/process_table.h"

namespace divvy {

class KeptTree {
public:
    // Of the calling process.
    explicit KeptTree(const std::optional<KeptGuest>& guest);

    bool starts_services() const { return tree_.starts_services; }

    // For any order but `claim`.
    void obey(Order order);
    void claim(int pid);

    // For a wrapper that was killed, and so has left its container computing.
    void leave_container_paused() const { tell_engine("pause"); }

    // Kills what is left of it, and waits for that to be gone.
    void end();

private:
    ProcessTable read() const;
    void signal(int number) const;
    bool tell_engine(const char* command) const;

    TaskTree tree_;
    KeptGuest guest_;
    bool has_paused_container_ = false;
};

}  // namespace divvy
