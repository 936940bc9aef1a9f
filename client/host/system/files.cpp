#include "host/system/files.h"

#include <algorithm>
#include <map>

#include "host/system/app_folders.h"
#include "host/system/file_calls.h"
#include "host/system/guarded_path.h"
#include "model/base/text.h"

namespace divvy {

Result<std::string> read_file(const Path& path, Bytes most) {
    return read_from(path, 0, most);
}

std::string text_of_file(const Path& path) {
    return read_file(path).value_or("");
}

bool file_says(const Path& path, std::string_view word) {
    return trim(text_of_file(path)) == word;
}

Result<std::string> read_file_if_present(const Path& path, Bytes most) {
    return path_exists(path) ? read_file(path, most) : std::string{};
}

std::string read_tail(const Path& path, Bytes limit) {
    const std::int64_t size = size_of_file(path).value_or(Bytes{}).count;
    return read_from(path, std::max<std::int64_t>(0, size - limit.count),
                     limit + longest_usual_file)
        .value_or("");
}

Result<> make_folder(const Path& path) {
    std::error_code error;
    if (!is_in_reach_of_apps(path)) {
        fs::create_directories(path, error);
        return checked(error, "create", path);
    }
    if (fs::is_directory(GuardedPath{path, GuardedPath::For::reading}.path(), error)) return {};
    if (Result<> above = make_folder(path.parent_path()); !above) return above;
    const GuardedPath name{path, GuardedPath::For::naming};
    if (is_link(name.path())) remove_path(path);
    fs::create_directory(name.path(), error);
    return checked(error, "create", path);
}

bool is_within(const Path& path, const Path& folder) {
    const auto& inner = path.native();
    const auto& outer = folder.native();
    const Path::string_type separators{'/', Path::preferred_separator};
    const auto separates = [&](auto c) { return std::ranges::count(separators, c) > 0; };
    return !outer.empty() && inner.starts_with(outer) &&
           (inner.size() == outer.size() || separates(outer.back()) ||
            separates(inner[outer.size()]));
}

bool path_exists(const Path& path) {
    std::error_code error;
    return fs::exists(path, error);
}

Bytes size_of_deleted_in(const Path& folder, const std::vector<int>& pids) {
    std::error_code error;
    const std::string below = (fs::weakly_canonical(folder, error) / "").string();
    std::map<std::string, Bytes> sizes;
    for (const int pid : pids) {
        for (const Path& descriptor : entries_of(fmt::format("/proc/{}/fd", pid))) {
            const std::string name = fs::read_symlink(descriptor, error).string();
            if (name.starts_with(below) && name.ends_with(" (deleted)"))
                sizes[name] = std::max(sizes[name], size_of_file(descriptor).value_or(Bytes{}));
        }
    }
    Bytes total;
    for (const auto& [name, size] : sizes) total += size;
    return total;
}

Bytes free_space(const Path& folder) {
    constexpr std::uintmax_t boundless = std::uintmax_t{1} << 56;
    std::error_code error;
    const fs::space_info disk = fs::space(folder, error);
    return {static_cast<std::int64_t>(
        error || disk.capacity == 0 ? boundless : std::min(disk.available, boundless))};
}

std::vector<Path> entries_of(const Path& folder) {
    std::vector<Path> entries;
    std::error_code error;
    for (fs::directory_iterator entry{folder, error}; !error && entry != fs::directory_iterator{};
         entry.increment(error)) {
        entries.push_back(entry->path());
    }
    std::ranges::sort(entries);
    return entries;
}

Result<> replace_file(const Path& path, std::string_view text, Access access,
                      Durability durability) {
    std::error_code error;
    const bool is_apps = is_in_reach_of_apps(path);
    const Path target = is_apps ? path : fs::weakly_canonical(path, error);
    if (error) return checked(error, "write", path);
    if (is_apps && fs::is_directory(fs::symlink_status(path, error))) remove_path(path);
    const Path draft = with_suffix(target, ".new");
    Result<> moved = write_file(draft, text, access, durability).and_then([&] {
        take_rights_of(target, draft, access);
        return move_file(draft, target);
    });
    if (!moved) remove_path(draft);
    // The new name is on the disk only once its folder is.
    return moved && durability == Durability::on_disk ? flush_to_disk(target.parent_path()) : moved;
}

Result<> copy_whole(const Path& from, const Path& to) {
    const Path draft = with_suffix(to, ".new");
    Result<> done = copy_over(from, draft).and_then([&] { return move_file(draft, to); });
    if (!done) remove_path(draft);
    return done;
}

}  // namespace divvy
