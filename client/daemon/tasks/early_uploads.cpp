#include "daemon/tasks/early_uploads.h"

#include <fstream>

#include "host/app/slot.h"
#include "wire/records/crypto.h"

namespace divvy {

// An output that is to be packed, or that is not in the project's folder, goes at the task's end.
EarlyUploads::Outcome EarlyUploads::follow(Project& project, const Task& task) {
    const Path slot = context_.dir.slot(task.progress->slot);
    Outcome outcome;
    for (const FileRef& ref : task.outputs) {
        const Path request = slot / (slot_file::upload_request + ref.logical_name());
        File* const file = project.file(ref.file_name);
        if (file == nullptr || file->gzip_when_done || !path_exists(request)) continue;
        const Path path = context_.dir.project(project.url) / file->name;
        if (!file->uploaded && !file->has_failed()) {
            if (!file->is_present()) hash(project, *file);
            outcome.has_open_request = true;
            continue;
        }
        // The task's disk bound counts on the room that this frees.
        if (file->uploaded && !file->sticky && store_.save_or_pause() && remove_path(path)) {
            file->status = file_absent;
        }
        write_file(slot / (slot_file::upload_status + ref.logical_name()),
                   fmt::format("<status>{}</status>\n", file->uploaded ? 0 : file->status));
        remove_path(request);
        outcome.has_answered = true;
    }
    return outcome;
}

void EarlyUploads::hash(const Project& project, const File& file) {
    const Path path = context_.dir.project(project.url) / file.name;
    const std::optional<Bytes> size = size_of_file(path);
    if (!size || (file.max_size > Bytes{} && *size > file.max_size)) return;
    if (!hashing_.insert(path).second) return;
    context_.loop.in_background(
        [path] {
            flush_to_disk(path);
            std::ifstream stream{path, std::ios::binary};
            return md5_hex(stream);
        },
        [this, path, size, url = project.url, name = file.name](const std::string& md5) {
            hashing_.erase(path);
            context_.changed();
            Project* const owner = context_.state.project(url);
            File* const output = owner == nullptr ? nullptr : owner->file(name);
            if (output == nullptr || output->status != file_absent) return;
            std::tie(output->status, output->size, output->md5) =
                std::tuple{file_present, *size, md5};
            store_.save_soon();
        });
}

}  // namespace divvy
