// Updating and resetting a project, leaving it, and following it to a new URL.
#pragma once

#include "daemon/projects/scheduler_link.h"
#include "daemon/projects/transfers.h"

namespace divvy {

class ProjectOps {
public:
    struct Parts {
        Store& store;
        TaskRunner& runner;
        Watchdog& watchdog;
        Transfers& transfers;
        SchedulerLink& schedulers;
        NoticeFeeds& news;
    };

    ProjectOps(Context& context, const Parts& parts) : context_{context}, parts_{parts} {}

    // Has it contacted now, with its back-offs and quarantines forgotten.
    void update(Project& project);

    // Drops its tasks and files, but keeps the account and what the user put in its folder.
    void reset(Project& project);

    // Every reference to a project is void afterwards.
    void detach(Project& project);

    // Detaches the projects that were to go when done. An account manager's own wait until it has
    // been told of their work.
    void detach_finished(bool has_told_manager);

    // Those that have no task running.
    void follow_moves();

private:
    void stop_all_work(Project& project);
    Result<> move(Project& project, const std::string& url);

    Context& context_;
    Parts parts_;
};

inline bool is_ready_to_detach(const Project& project) {
    return project.detach_when_done && project.tasks.empty();
}

}  // namespace divvy
