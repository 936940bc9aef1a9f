// What TaskRunner does about slots after a full disk or an earlier client.
#include "daemon/core/app_made_files.h"
#include "daemon/core/slot_files.h"
#include "daemon/tasks/task_runner.h"
#include "host/app/run_mark.h"
#include "state/disk_events.h"

namespace divvy {

void TaskRunner::conclude_finished() {
    if (!store_.state().disk_fault.empty() && !store_.state().is_disk_full) return;
    for (const Project& project : store_.state().projects) {
        for (const Task& task : project.tasks) {
            if (task.progress() == nullptr || task.waiting() == nullptr) continue;
            const TaskPlaces places = places_of(store_.dir(), project, task);
            const std::optional<FinishNote> note = finish_note_in(places.slot);
            if (!note || note->status != 0) continue;
            std::vector<Path> sealed;
            sealed.reserve(task.outputs.size());
            for (const FileRef& ref : task.outputs)
                sealed.push_back(store_.dir().project(project.url) / ref.file_name);
            if (task.progress()->is_unproved && !is_finish_whole(places, sealed)) continue;
            store_.send(project.id_of(task), task_event::FoundFinished{});
            slots_.seal_outputs(project.id_of(task));
        }
    }
}

void TaskRunner::make_room() {
    const DataDir& dir = store_.dir();
    const std::optional<Seconds> without_room = store_.disk().time_without_room();
    const ProcessTable processes = ProcessTable::read();
    DiskFull event;
    std::vector<Path> excess;
    for (const Project& project : store_.state().projects) {
        for (const Task& task : project.tasks) {
            if (task.progress() == nullptr || task.is<task_state::Finishing>()) continue;
            DiskUser user{project.id_of(task), disk_used_by(dir, project, task)};
            if (const RunningTask* running = find(user.task)) {
                const TaskPlaces places = places_of(dir, project, task);
                // An app that could still say that it has finished had room for all before that.
                if (size_of_file(places.slot / slot_file::finish) > Bytes{}) continue;
                user.used += running->size_of_deleted_files(processes);
                user.has_lost_writes = without_room && has_written_within(places, *without_room);
                const std::vector<Path> made =
                    app_made_files(dir, project, running->age() + Seconds{1});
                for (const Path& path : made)
                    user.in_project += size_of_file(path).value_or(Bytes{});
                if (has_filled_project(user, std::get<task_state::Running>(task.state)))
                    excess.insert(excess.end(), made.begin(), made.end());
            }
            event.users.push_back(std::move(user));
        }
    }
    store_.send(event);
    for (const auto& [id, task] : running_) task->stop_if_it_must();
    for (const Path& path : excess) remove_path(path);
}

}  // namespace divvy
