#include "daemon/tasks/early_uploads.h"

#include <fstream>

#include "host/app/slot.h"
#include "host/system/guarded_path.h"
#include "state/file_transitions.h"
#include "wire/records/crypto.h"

namespace divvy {

EarlyUploads::Outcome EarlyUploads::follow(const Project& project, const Task& task) {
    const Path slot = store_.dir().slot(task.progress()->slot);
    Outcome outcome;
    for (const FileRef& ref : task.outputs) {
        const Path request = slot / (slot_file::upload_request + ref.logical_name());
        const File* const file = project.file(ref.file_name);
        if (file == nullptr || !path_exists(request)) continue;
        if (file->is<file_state::Absent>() || file->is<file_state::Present>()) {
            if (!file->is_present())
                seal(project, task, *file,
                     places_of(store_.dir(), project, task).outputs[&ref - task.outputs.data()]);
            outcome.has_open_request = true;
            continue;
        }
        store_.send(FileId{project.url, file->name}, file_event::Released{});
        write_file(slot / (slot_file::upload_status + ref.logical_name()),
                   fmt::format("<status>{}</status>\n", std::min(0, file->status())));
        remove_path(request);
        outcome.has_answered = true;
    }
    return outcome;
}

// An output that is packed, or written in the slot, goes by a draft. The app's own file is left as
// it is until the state knows of that, so nothing is ever packed twice.
void EarlyUploads::seal(const Project& project, const Task& task, const File& file,
                        const Path& written) {
    const Path path = store_.dir().project(project.url) / file.name;
    const std::optional<Bytes> size = size_to_read(written);
    if (!size || (file.max_size > Bytes{} && *size > file.max_size)) return;
    if (!sealing_.insert(path).second) return;
    const Path draft =
        file.gzip_when_done || written != path ? Path{path}.concat(".handed_in") : path;
    loop_.in_background(
        [file, written, draft]() -> Result<task_event::Output> {
            Result<> done = file.gzip_when_done ? gzip(written, draft)
                            : written != draft  ? copy_whole(written, draft)
                                                : Result<>{};
            if (done) done = flush_to_disk(draft);
            if (!done) return error_of(done);
            std::ifstream stream = stream_of_file(draft);
            return task_event::Output{file.name, size_of_file(draft).value_or(Bytes{}),
                                      md5_hex(stream)};
        },
        [this, path, draft, id = project.id_of(task)](const Result<task_event::Output>& sealed) {
            sealing_.erase(path);
            if (sealed) hand_in(id, draft, path, *sealed);
            if (draft != path) remove_path(draft);
        });
}

void EarlyUploads::hand_in(const TaskId& task, const Path& draft, const Path& path,
                           const task_event::Output& sealed) {
    // The task may have ended meanwhile, and what is sealed then is newer.
    const Task* const owner = store_.state().task(task);
    if (owner == nullptr || !owner->is<task_state::Running>()) return;
    const File* const output = store_.state().project(task.project_url)->file(sealed.name);
    if (output == nullptr || !output->is<file_state::Absent>()) return;
    const FileId id{task.project_url, sealed.name};
    store_.send(id, file_event::Made{sealed.size, sealed.md5});
    if (draft == path) return;
    if (store_.save() && move_file(draft, path)) {
        flush_to_disk(path.parent_path());
    } else {
        store_.send(id, file_event::Missing{});
    }
}

}  // namespace divvy
