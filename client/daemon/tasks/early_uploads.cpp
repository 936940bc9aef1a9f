#include "daemon/tasks/early_uploads.h"

#include <fstream>

#include "host/app/slot.h"
#include "host/system/guarded_path.h"
#include "state/file_transitions.h"
#include "wire/records/crypto.h"

namespace divvy {

// An output that is to be packed, or that is not in the project's folder, goes at the task's end.
EarlyUploads::Outcome EarlyUploads::follow(const Project& project, const Task& task) {
    const Path slot = store_.dir().slot(task.progress()->slot);
    Outcome outcome;
    for (const FileRef& ref : task.outputs) {
        const Path request = slot / (slot_file::upload_request + ref.logical_name());
        const File* const file = project.file(ref.file_name);
        if (file == nullptr || file->gzip_when_done || !path_exists(request)) continue;
        if (file->is<file_state::Absent>() || file->is<file_state::Present>()) {
            if (!file->is_present()) hash(project, *file);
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

void EarlyUploads::hash(const Project& project, const File& file) {
    const Path path = store_.dir().project(project.url) / file.name;
    const std::optional<Bytes> size = size_to_read(path);
    if (!size || (file.max_size > Bytes{} && *size > file.max_size)) return;
    if (!hashing_.insert(path).second) return;
    loop_.in_background(
        [path] {
            flush_to_disk(path);
            std::ifstream stream = stream_of_file(path);
            return md5_hex(stream);
        },
        [this, path, size, id = FileId{project.url, file.name}](const std::string& md5) {
            hashing_.erase(path);
            // The task may have ended meanwhile, and what was sealed then is newer.
            const Project* const owner = store_.state().project(id.project_url);
            const File* const output = owner == nullptr ? nullptr : owner->file(id.name);
            if (output != nullptr && output->is<file_state::Absent>())
                store_.send(id, file_event::Made{*size, md5});
        });
}

}  // namespace divvy
