#include "host/system/guarded_path.h"

#include <random>

#include "host/system/app_folders.h"
#include "host/system/open_file-win32.h"

namespace divvy {
namespace {

// Only an empty folder can be turned into a junction, and none with an open file in it can be
// moved. This file goes when it is closed.
Descriptor anchor_in(const Path& folder) {
    const Path name = folder / fmt::format("{}{:08x}", anchor_prefix, std::random_device{}());
    return descriptor_of(CreateFileW(
        name.c_str(), GENERIC_WRITE, 0, nullptr, CREATE_NEW,
        FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE | FILE_FLAG_OPEN_REPARSE_POINT,
        nullptr));
}

Descriptor hold(const Path& path, GuardedPath::For purpose) {
    switch (purpose) {
        case GuardedPath::For::reading:
            return open_existing(path,
                                 {.sharing = share_contents, .flags = FILE_FLAG_BACKUP_SEMANTICS});
        case GuardedPath::For::writing:
            return open_or_create(
                path, {.rights = GENERIC_READ | GENERIC_WRITE, .sharing = share_contents});
        case GuardedPath::For::naming: break;
    }
    return anchor_in(path.parent_path());
}

}  // namespace

GuardedPath::GuardedPath(const Path& path, For purpose, Access /*access*/) : path_{path} {
    const std::vector<Path> folders = app_folders_above(path);
    if (folders.empty()) return;
    // No app can empty or move its project's folder.
    if (purpose == For::naming && is_directly_in(path, folders) && !is_slot(folders[0])) return;
    held_ = hold(path, purpose);
    const DWORD error = held_ ? ERROR_FILE_NOT_FOUND : GetLastError();
    std::optional<Path> found = held_ ? path_without_links(held_, path) : std::nullopt;
    if (found && purpose == For::naming) found->replace_filename(path.filename());
    is_found_ = found.has_value();
    path_ = found.value_or("<absent>");
    if (is_found_) return;
    held_ = {};
    SetLastError(error);
}

// Asked for no rights, Windows also opens a file that another program holds.
std::optional<Bytes> size_to_read(const Path& path) {
    const Descriptor file = open_existing(path, {.rights = 0});
    LARGE_INTEGER size{};
    if (!file || GetFileSizeEx(handle_of(file), &size) == 0) return std::nullopt;
    return Bytes{size.QuadPart};
}

}  // namespace divvy
