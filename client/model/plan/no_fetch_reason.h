// Why a project is not asked for a resource's work.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/base/units.h"
#include "model/plan/wait.h"

namespace divvy {

struct NoFetchReason {
    enum class Cause {
        no_account,
        network_suspended,
        project_suspended,
        no_new_tasks,
        project_ended,
        disk_full,
        server_delay,
        unreachable,
        held,
        no_apps,
        refused_in_preferences,
        refused_by_manager,
        had_no_work,
        sent_unusable_work,
        task_suspended,
        task_postponed,
        download_stalled,
        uploads_pending,
        too_many_tasks,
        cannot_run,
        at_limit,
        deadlines_at_risk,
        others_are_owed,
        backup,
        minimal_work,
        buffer_full,
    };

    Cause cause = Cause::buffer_full;
    std::optional<Wait> wait;  // what a new task, or the request itself, would meet
    Time until;                // for a pause
};

// The reason as a phrase for the user.
std::string describe(const NoFetchReason& reason, Time now);

// A promise to programs that read explanations.
std::string_view code_of(const NoFetchReason& reason);

}  // namespace divvy
