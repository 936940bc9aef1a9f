#include "daemon/core/app_made_files.h"

#include <algorithm>
#include <optional>

#include "daemon/core/slot_files.h"
#include "host/app/run_mark.h"
#include "host/app/slot.h"

namespace divvy {
namespace {

Seconds age_of(const Path& path) {
    std::error_code error;
    const std::filesystem::file_time_type time = last_write_time(path, error);
    return error ? Seconds::max() : Seconds{std::filesystem::file_time_type::clock::now() - time};
}

}  // namespace

std::vector<Path> app_made_files(const DataDir& dir, const Project& project, Seconds within) {
    const Path folder = dir.project(project.url);
    std::vector<Path> found;
    for (const TaskFile& file : list_task_files({folder})) {
        const bool is_known = project.file(file.name) != nullptr || file.name.ends_with(".gzt") ||
                              file.name == "app_info.xml" || file.name == "app_config.xml";
        if (file.kind == TaskFile::Kind::file && !is_known && age_of(folder / file.name) <= within)
            found.push_back(folder / file.name);
    }
    return found;
}

void remove_emptied_files(const DataDir& dir, const State& state) {
    // Within this time Linux writes out what nobody has synced.
    constexpr Seconds write_back{60};
    std::optional<Seconds> oldest;
    for (const Path& slot : entries_of(dir.slots())) {
        const std::optional<RunMark> mark = read_run_mark(slot);
        if (!mark || !was_last_run_by(slot, mark->client_pid)) continue;
        // The run was alive when it last wrote either.
        const Seconds age =
            std::min(age_of(slot / slot_file::run_mark), age_of(slot / slot_file::record));
        oldest = std::max(oldest.value_or(age), age);
    }
    if (!oldest) return;
    for (const Project& project : state.projects) {
        for (const Path& path : app_made_files(dir, project, *oldest + write_back)) {
            if (size_of_file(path) == Bytes{}) remove_path(path);
        }
    }
}

}  // namespace divvy
