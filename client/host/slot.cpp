#include "host/slot.h"

#include <algorithm>

namespace divvy {
namespace {

struct Entry {
    Path name;
    bool is_real = false;  // a real file in the slot, and not a link
};

// With a file prefix, all of a task's data files are real files in that folder.
Entry data_entry(const FileRef& ref, const AppVersion& version) {
    return {Path{version.file_prefix} / ref.logical_name(),
            ref.copy_file || !version.file_prefix.empty()};
}

// A BOINC link is a text file, which the app's library resolves.
Result<> link(const Path& at, const Project& project, const FileRef& ref) {
    const Path target = DataDir::project_from_slot(project.url) / ref.file_name;
    return write_file(at, fmt::format("<soft_link>{}</soft_link>\n", target.string()));
}

Result<> copy_in(const Path& from, const Path& to) {
    const Path draft = Path{to}.concat(".new");
    std::error_code error;
    std::filesystem::copy_file(from, draft, std::filesystem::copy_options::overwrite_existing,
                               error);
    if (error) return failure("cannot copy {}: {}", from.string(), error.message());
    return move_file(draft, to);
}

Result<> place(const Path& slot, const Entry& entry, const DataDir& dir, const Project& project,
               const FileRef& ref, bool is_output) {
    if (!is_safe_file_name(entry.name.string())) {
        return failure("\"{}\" is not a safe file name", entry.name.string());
    }
    const Path at = slot / entry.name;
    if (Result<> made = make_folder(at.parent_path()); !made) return made;
    if (path_exists(at) || (entry.is_real && is_output)) return {};
    return entry.is_real ? copy_in(dir.project(project.url) / ref.file_name, at)
                         : link(at, project, ref);
}

}  // namespace

bool clear_slot(const Path& slot) {
    return make_folder(slot) && std::ranges::all_of(entries_of(slot), remove_path);
}

Result<Path> furnish_slot(const Path& slot, const DataDir& dir, const Project& project,
                          const Task& task) {
    const AppVersion& version = *project.version_of(task);
    Result<Path> program = failure("its app has no main program");
    Result<> placed = make_folder(slot);
    for (const FileRef& ref : version.files) {
        const File* const file = project.file(ref.file_name);
        if (placed && (ref.main_program || (file != nullptr && file->executable))) {
            placed = make_executable(dir.project(project.url) / ref.file_name);
        }
        if (placed)
            placed = place(slot, {ref.logical_name(), ref.copy_file}, dir, project, ref, false);
        if (ref.main_program) program = DataDir::project_from_slot(project.url) / ref.file_name;
    }
    for (const FileRef& ref : project.workunit_of(task)->inputs) {
        if (placed) placed = place(slot, data_entry(ref, version), dir, project, ref, false);
    }
    for (const FileRef& ref : task.outputs) {
        if (placed) placed = place(slot, data_entry(ref, version), dir, project, ref, true);
    }
    if (!placed) return error_of(placed);
    remove_path(slot / slot_file::temporary_exit);
    remove_path(slot / slot_file::finish);
    return program;
}

// An output that cannot be moved shows up afterwards as a missing one.
void collect_outputs(const Path& slot, const DataDir& dir, const Project& project,
                     const Task& task) {
    const AppVersion* const version = project.version_of(task);
    for (const FileRef& ref : task.outputs) {
        const Entry entry = data_entry(ref, version == nullptr ? AppVersion{} : *version);
        if (entry.is_real) move_file(slot / entry.name, dir.project(project.url) / ref.file_name);
    }
}

}  // namespace divvy
