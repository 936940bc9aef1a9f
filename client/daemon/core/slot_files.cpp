#include "daemon/core/slot_files.h"

#include <set>
#include "host/app/slot.h"
#include "model/base/text.h"
#include "wire/app/app_messages.h"
#include "wire/state/own_files.h"
#include "wire/xml/xml.h"

namespace divvy {
namespace {

// What fits in a server's database field.
constexpr Bytes most_stderr{63L * 1024};

// Empty if the file is damaged.
std::string init_data_value(const Path& slot, std::string_view name) {
    const auto told = XmlDocument::from_boinc(text_of_file(slot / slot_file::init_data),
                                              "app_init_data", slot_file::init_data);
    return told ? told->root().child(name).text() : "";
}

}  // namespace

std::optional<FinishNote> finish_note_in(const Path& slot) {
    const Result<std::string> text = read_file(slot / slot_file::finish);
    return text ? std::optional{read_finish_note(*text)} : std::nullopt;
}

SlotContents contents_of_slot(const DataDir& dir, const Task& task) {
    if (task.progress() == nullptr) return {};
    const Path slot = dir.slot(task.progress()->slot);
    return {read_tail(slot / slot_file::errors, most_stderr), size_of_slot(slot)};
}

Bytes disk_used_by(const DataDir& dir, const Project& project, const Task& task) {
    Bytes used = size_of_slot(dir.slot(task.progress()->slot));
    for (const FileRef& ref : task.outputs)
        used += size_of_file(dir.project(project.url) / ref.file_name).value_or(Bytes{});
    return used;
}

void trim_errors(const Path& slot) {
    constexpr Bytes flood{16 << 20};
    const Path path = slot / slot_file::errors;
    if (size_of_file(path) > flood) cut_to_tail(path, most_stderr);
}

Result<> write_slot_record(const DataDir& dir, const Project& project, const Task& task) {
    return replace_file(dir.slot(task.progress()->slot) / slot_file::record,
                        write_slot_record({project.id_of(task), *task.progress()}),
                        Access::anyone_reads, Durability::cached);
}

std::vector<FoundSlot> find_slots(const DataDir& dir, std::span<const Gpu> gpus) {
    std::vector<FoundSlot> found;
    for (const Path& slot : entries_of(dir.slots())) {
        const std::optional<int> number = parse_integer(slot.filename().string());
        std::optional<SlotRecord> record = read_slot_record(text_of_file(slot / slot_file::record));
        if (!number || !record) continue;
        record->progress.slot = *number;
        record->progress.gpu_ids = read_slot_gpus(text_of_file(slot / slot_file::gpus),
                                                  text_of_file(slot / slot_file::init_data), gpus);
        found.push_back({record->task, record->progress, init_data_value(slot, "authenticator")});
    }
    return found;
}

void keep_slot(const Path& slot, const std::string& note) {
    // The next client must not take this try for a finished one.
    remove_path(slot / slot_file::finish);
    if (!note.empty()) append_to_file(slot / slot_file::errors, note);
}

void discard_work(const DataDir& dir, const Project& project, const Task& task, int slot,
                  const std::string& note) {
    constexpr Bytes stderr_of_failed_try{16L * 1024};
    const std::string errors = read_tail(dir.slot(slot) / slot_file::errors, stderr_of_failed_try);
    remove_outputs(dir, project, task);
    release_slot(dir, slot);
    if (task.progress() == nullptr) return;
    write_file(dir.slot(slot) / slot_file::errors, errors + note);
    write_slot_record(dir, project, task);
}

void remove_outputs(const DataDir& dir, const Project& project, const Task& task) {
    for (const FileRef& ref : task.outputs) {
        const File* const file = project.file(ref.file_name);
        if (file != nullptr && file->is<file_state::Absent>())
            remove_path(dir.project(project.url) / file->name);
    }
}

void release_slot(const DataDir& dir, int slot) {
    remove_path(dir.restore_point(slot));
    clear_slot(dir.slot(slot));
}

void release_unused_slots(const DataDir& dir, const State& state) {
    const std::set<int> taken = state.slots_taken();
    for (const Path& slot : entries_of(dir.slots())) {
        const std::optional<int> number = parse_integer(slot.filename().string());
        if (number && !taken.contains(*number)) release_slot(dir, *number);
    }
}

bool was_last_run_by(const Path& slot, int client_pid) {
    const std::optional<int> last = parse_integer(init_data_value(slot, "client_pid"));
    return !last || client_pid == 0 || last == client_pid;
}

}  // namespace divvy
