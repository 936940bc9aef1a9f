// The file work and the stopping that go with resetting a project, leaving it, and following it to
// a new URL.
#pragma once

#include "daemon/core/inputs.h"
#include "daemon/projects/scheduler_link.h"
#include "daemon/projects/transfers.h"

namespace divvy {

class ProjectOps {
public:
    ProjectOps(Log& log, const Inputs& inputs, Store& store, TaskRunner& runner,
               Transfers& transfers, SchedulerLink& schedulers, NoticeFeeds& feeds)
        : log_{log},
          inputs_{inputs},
          store_{store},
          runner_{runner},
          transfers_{transfers},
          schedulers_{schedulers},
          feeds_{feeds} {}

    void update(const Project& project);

    // Drops its tasks and files, but keeps the account and what the user put in its folder.
    void reset(const Project& project);

    // Every reference to a project is void afterwards.
    void detach(const Project& project);

    // Detaches the projects that were to go when done. An account manager's own wait until it has
    // been told of their work.
    void detach_finished(bool has_told_manager);

    // Those that have no task running.
    void follow_moves();

private:
    void stop_all_work(const Project& project);
    Result<> move(const Project& project, const std::string& url);

    Log& log_;
    const Inputs& inputs_;
    Store& store_;
    TaskRunner& runner_;
    Transfers& transfers_;
    SchedulerLink& schedulers_;
    NoticeFeeds& feeds_;
};

inline bool is_ready_to_detach(const Project& project) {
    return project.detach_when_done && project.tasks.empty();
}

}  // namespace divvy
