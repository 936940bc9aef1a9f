#include "host/app/restore_point.h"

#include <algorithm>
#include <sstream>
#include <thread>
#include <utility>

#include "host/system/guarded_path.h"
#include "model/base/text.h"

namespace divvy {
namespace {

constexpr std::string_view restore_point_header = "divvy-restore-point 1\n";
constexpr Bytes most_changed{32 << 20};
constexpr Bytes most_unchanged{1 << 20};

// The newest files come first, as a checkpoint is among them.
std::vector<TaskFile> read_task_files(const TaskPlaces& places,
                                      const std::vector<TaskFile>& earlier) {
    constexpr Bytes cost_of_a_file{4096};
    std::vector<TaskFile> files = list_task_files(places);
    std::ranges::sort(files, std::greater{}, &TaskFile::modified);
    Bytes for_changed = most_changed;
    Bytes for_unchanged = most_unchanged;
    for (TaskFile& file : files) {
        const TaskFile* const before = find_task_file(earlier, file.name);
        const bool is_unchanged = before != nullptr && before->is_as(file);
        file.keeps_changing = !earlier.empty() && (!is_unchanged || before->keeps_changing);
        Bytes& left = is_unchanged && !file.keeps_changing ? for_unchanged : for_changed;
        if (file.kind != TaskFile::Kind::file || file.size + cost_of_a_file > left) continue;
        if (Result<std::string> content = read_file(places.path_of(file.name), left))
            file.content = std::move(*content);
        left = left - file.size - cost_of_a_file;
    }
    std::ranges::sort(files, {}, &TaskFile::name);
    return files;
}

// A file that has only grown is as a kill would have left it beside the others.
bool has_held_still(const TaskFile& first, const TaskFile& second) {
    return first.name == second.name &&
           (first.content == second.content ||
            (first.content && second.content && !first.content->empty() &&
             second.content->starts_with(*first.content)));
}

// By its checksum, a file that is only added to can be cut back to what it was.
void take_checksums(const TaskPlaces& places, std::vector<TaskFile>& files,
                    const std::vector<TaskFile>& earlier) {
    Bytes left{1 << 30};
    for (TaskFile& file : files) {
        if (file.kind != TaskFile::Kind::file || file.content) continue;
        const TaskFile* const before = find_task_file(earlier, file.name);
        if (before != nullptr && before->is_as(file)) {
            file.checksum = before->checksum;
        } else if (file.size <= left) {
            file.checksum = checksum_of(places.path_of(file.name), file.size);
            left = left - file.size;
        }
    }
}

Result<> put_back(const TaskPlaces& places, const TaskFile& file, const Path& path) {
    namespace fs = std::filesystem;
    std::error_code error;
    if (file.kind == TaskFile::Kind::folder) return make_folder(path);
    if (file.kind != TaskFile::Kind::file || !file.content) {
        const GuardedPath name{path,
                               file.content ? GuardedPath::For::naming : GuardedPath::For::reading};
        if (file.kind == TaskFile::Kind::link) {
            fs::create_symlink(*file.content, name.path(), error);
        } else if (file.content) {
            fs::create_hard_link(
                GuardedPath{places.path_of(*file.content), GuardedPath::For::naming}.path(),
                name.path(), error);
        } else if (size_of_file(path) != file.size) {
            fs::resize_file(name.path(), static_cast<std::uintmax_t>(file.size.count), error);
        }
        return error ? failure("cannot write {}: {}", path.string(), error.message()) : Result<>{};
    }
    return write_file(path, *file.content).map([&] {
        const GuardedPath written{path, GuardedPath::For::reading};
        fs::last_write_time(written.path(),
                            fs::file_time_type{fs::file_time_type::duration{file.modified}}, error);
        fs::permissions(written.path(), static_cast<fs::perms>(file.mode), error);
    });
}

}  // namespace

// A text follows a line with its length, so it may hold any bytes.
std::string write_restore_point(const RestorePoint& point) {
    std::string text{restore_point_header};
    const auto add = [&](std::string_view part) {
        text.append(fmt::format("{}\n", part.size())).append(part);
    };
    add(point.task.project_url);
    add(point.task.name);
    add(fmt::format("{} {} {} {}", point.checkpoint.cpu_time.count(),
                    point.checkpoint.elapsed.count(), point.checkpoint.fraction_done,
                    point.files.size()));
    for (const TaskFile& file : point.files) {
        add(file.name);
        add(fmt::format("{} {} {} {}", static_cast<int>(file.kind), file.size.count, file.modified,
                        file.mode));
        add(file.checksum);
        file.content ? add(*file.content) : void(text += "-\n");
    }
    return text;
}

std::optional<RestorePoint> read_restore_point(std::string_view text) {
    if (!text.starts_with(restore_point_header)) return std::nullopt;
    text.remove_prefix(restore_point_header.size());
    bool is_whole = true;
    const auto take = [&]() -> std::optional<std::string> {
        const std::size_t end = text.find('\n');
        const std::string_view line = text.substr(0, end);
        const auto size =
            static_cast<std::size_t>(line == "-" ? 0 : parse_integer(line).value_or(-1));
        is_whole = is_whole && end != std::string_view::npos && size < text.size() - end;
        if (!is_whole) return std::nullopt;
        const std::string_view part = text.substr(end + 1, size);
        text.remove_prefix(end + 1 + size);
        return line == "-" ? std::nullopt : std::optional<std::string>{part};
    };
    const auto take_numbers = [&](auto&... numbers) {
        std::istringstream in{take().value_or("")};
        is_whole = (in >> ... >> numbers) && is_whole;
    };

    RestorePoint point{{take().value_or(""), take().value_or("")}};
    double cpu_time = 0;
    double elapsed = 0;
    std::size_t count = 0;
    take_numbers(cpu_time, elapsed, point.checkpoint.fraction_done, count);
    point.checkpoint.cpu_time = Seconds{cpu_time};
    point.checkpoint.elapsed = Seconds{elapsed};
    while (is_whole && point.files.size() < count) {
        TaskFile& file = point.files.emplace_back(TaskFile{take().value_or("")});
        int kind = 0;
        take_numbers(kind, file.size.count, file.modified, file.mode);
        file.kind = static_cast<TaskFile::Kind>(kind);
        file.checksum = take().value_or("");
        file.content = take();
        is_whole = is_whole && (file.content || file.kind == TaskFile::Kind::file ||
                                file.kind == TaskFile::Kind::folder);
    }
    return is_whole && text.empty() ? std::optional{std::move(point)} : std::nullopt;
}

// If a second reading finds the same, none of its files is behind the checkpoint. One that never
// holds still is not a checkpoint, and is taken as it comes.
std::optional<std::vector<TaskFile>> copy_task_files(const TaskPlaces& places,
                                                     const std::vector<TaskFile>& earlier) {
    constexpr int most_readings = 5;
    const auto is_same = [](const TaskFile& a, const TaskFile& b) {
        return a.name == b.name && a.is_as(b);
    };
    if (!earlier.empty() && std::ranges::equal(list_task_files(places), earlier, is_same))
        return std::nullopt;
    std::vector<TaskFile> files = read_task_files(places, earlier);
    for (int reading = 1; reading < most_readings; ++reading) {
        const std::vector<TaskFile> first = std::exchange(files, read_task_files(places, earlier));
        if (std::ranges::equal(first, files, has_held_still)) break;
        std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
    take_checksums(places, files, earlier);
    flush_task_files(places, files, earlier);
    return files;
}

bool can_restore(const TaskPlaces& places, const std::vector<TaskFile>& files) {
    const std::vector<TaskFile> present = list_task_files(places);
    return std::ranges::all_of(files, [&](const TaskFile& file) {
        if (file.kind == TaskFile::Kind::folder || file.content ||
            places.path_of(file.name).empty())
            return true;
        const TaskFile* const now = find_task_file(present, file.name);
        if (now == nullptr || now->kind != file.kind) return false;
        return file.checksum.empty()
                   ? now->is_as(file)
                   : checksum_of(places.path_of(file.name), file.size) == file.checksum;
    });
}

Result<> restore_task_files(const TaskPlaces& places, const std::vector<TaskFile>& files) {
    for (const TaskFile& present : list_task_files(places)) {
        const TaskFile* const kept = find_task_file(files, present.name);
        const Path path = places.path_of(present.name);
        if ((kept == nullptr || kept->content || kept->kind != present.kind) && !remove_path(path))
            return failure("cannot delete {}", path.string());
    }
    for (const TaskFile& file : files) {
        const Path path = places.path_of(file.name);
        if (path.empty()) continue;
        if (Result<> done = put_back(places, file, path); !done) return done;
    }
    return {};
}

}  // namespace divvy
