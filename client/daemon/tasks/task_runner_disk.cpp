// What TaskRunner does about slots after a full disk or an earlier client.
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
    const std::optional<Seconds> without_room = store_.disk().time_without_room();
    DiskFull event;
    for (const Project& project : store_.state().projects) {
        for (const Task& task : project.tasks) {
            if (task.progress() == nullptr || task.is<task_state::Finishing>()) continue;
            const TaskPlaces places = places_of(store_.dir(), project, task);
            // An app that could still say that it has finished had room for all before that.
            const TaskId id = project.id_of(task);
            if (running_.contains(id) && size_of_file(places.slot / slot_file::finish) > Bytes{})
                continue;
            event.users.push_back({id, disk_used_by(store_.dir(), project, task),
                                   without_room && running_.contains(id) &&
                                       has_written_within(places, *without_room)});
        }
    }
    store_.send(event);
    for (const auto& [id, task] : running_) task->stop_if_it_must();
}

}  // namespace divvy
