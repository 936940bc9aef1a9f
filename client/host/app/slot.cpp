#include "host/app/slot.h"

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
constexpr std::string_view link_tag = "<soft_link>";

Result<> link(const Path& at, const Path& target) {
    return write_file(at, fmt::format("{}{}</soft_link>\n", link_tag, target.generic_string()));
}

}  // namespace

bool clear_slot(const Path& slot) {
    return make_folder(slot) && std::ranges::all_of(entries_of(slot), remove_path);
}

Bytes size_of_slot(const Path& slot) {
    return size_of_folder(slot, slot / slot_file::errors);
}

Result<SlotSetup> set_up_slot(const Path& slot, const DataDir& dir, const Project& project,
                              const Task& task) {
    const Path folder = dir.project(project.url);
    const Path folder_from_slot = DataDir::project_from_slot(project.url);
    SlotSetup setup;
    const auto place = [&](const Entry& entry, const FileRef& ref, bool is_output) -> Result<> {
        if (!is_safe_file_name(entry.name.generic_string())) {
            return failure("\"{}\" is not a safe file name", entry.name.generic_string());
        }
        const Path at = slot / entry.name;
        if (Result<> made = make_folder(at.parent_path()); !made || path_exists(at)) return made;
        if (!entry.is_real) return link(at, folder_from_slot / ref.file_name);
        if (!is_output) setup.copies.push_back({folder / ref.file_name, at});
        return {};
    };

    const AppVersion& version = *project.version_of(task);
    Result<> placed = make_folder(slot);
    for (const FileRef& ref : version.files) {
        const File* const file = project.file(ref.file_name);
        if (placed && (ref.main_program || (file != nullptr && file->executable))) {
            placed = make_executable(folder / ref.file_name);
        }
        if (placed) placed = place({ref.logical_name(), ref.copy_file}, ref, false);
        if (ref.main_program) setup.program = folder_from_slot / ref.file_name;
    }
    for (const FileRef& ref : project.workunit_of(task)->inputs) {
        if (placed) placed = place(data_entry(ref, version), ref, false);
    }
    for (const FileRef& ref : task.outputs) {
        if (placed) placed = place(data_entry(ref, version), ref, true);
    }
    if (!placed) return error_of(placed);
    if (setup.program.empty()) return failure("its app has no main program");
    remove_path(slot / slot_file::temporary_exit);
    remove_path(slot / slot_file::finish);
    return setup;
}

void remove_links(const Path& slot) {
    constexpr Bytes longest_link{4096};
    for (const Path& path : entries_of(slot)) {
        if (std::error_code error; is_directory(symlink_status(path, error))) {
            remove_links(path);
        } else if (size_of_file(path) < longest_link && text_of_file(path).starts_with(link_tag)) {
            remove_path(path);
        }
    }
}

std::vector<FileMove> outputs_in(const Path& slot, const DataDir& dir, const Project& project,
                                 const Task& task) {
    const AppVersion* const version = project.version_of(task);
    std::vector<FileMove> moves;
    for (const FileRef& ref : task.outputs) {
        const Entry entry = data_entry(ref, version == nullptr ? AppVersion{} : *version);
        if (entry.is_real)
            moves.push_back({slot / entry.name, dir.project(project.url) / ref.file_name});
    }
    return moves;
}

void link_own_files(const DataDir& dir, const Project& project) {
    const Path folder = dir.project(project.url);
    for (const FileRef& ref : project.own_files) {
        if (project.file(ref.logical_name()) != nullptr) continue;
        link(folder / ref.logical_name(), folder.lexically_relative(dir.root()) / ref.file_name);
    }
}

}  // namespace divvy
