#include "state/disk_events.h"

#include <algorithm>

#include "state/rules/exit_outcome.h"
#include "state/task_transitions.h"

namespace divvy {

Effects apply(State& state, const DiskFull& event, Time now) {
    Effects effects;
    task_state::Running* greediest = nullptr;
    Bytes its_use;
    Bytes growth;
    bool is_room_coming = false;
    for (const DiskUser& user : event.users) {
        const TaskId& id = user.task;
        Project& project = *state.project(id.project_url);
        Task& task = *project.task(id.name);
        auto* const running = std::get_if<task_state::Running>(&task.state);
        const bool loses_files = running != nullptr && has_filled_project(user, *running);
        const Bytes used = user.used + (loses_files ? user.in_project : Bytes{});
        if (const auto failure = exceeded_disk_limit(used, *project.workunit_of(task))) {
            is_room_coming = true;
            apply({state, project, task, now, effects}, task_event::Aborted{*failure});
            continue;
        }
        if (running == nullptr) continue;
        running->has_lost_writes = running->has_lost_writes || user.has_lost_writes || loses_files;
        is_room_coming = is_room_coming || running->room_needed > Bytes{};
        growth += used - running->disk_at_start;
        // Work that has long had most of its size is not given up for the last straw.
        if (used - running->disk_at_start < running->disk_at_start || used <= its_use) continue;
        greediest = running;
        its_use = used;
    }
    if (!is_room_coming && greediest != nullptr && growth > greediest->room_at_start.times(0.5))
        greediest->room_needed = its_use.times(2);
    return effects;
}

Effects apply(State& state, RoomFound event, Time /*now*/) {
    for (Project& project : state.projects) {
        for (Task& task : project.tasks) {
            task_state::Waiting* const waiting = task.waiting();
            const Bytes needed = waiting == nullptr ? Bytes{} : waiting->postponed.room_needed;
            if (Bytes{} < needed && needed <= event.free) waiting->postponed = {};
        }
    }
    return {.replan = When::now};
}

}  // namespace divvy
