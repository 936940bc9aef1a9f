#include "host/system/guarded_path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "host/system/app_folders.h"
#include "model/base/text.h"

namespace divvy {
namespace {

Path path_through(const Descriptor& file) {
    return fmt::format("/proc/self/fd/{}", file.get());
}

Path place_of(const Path& path) {
    std::error_code error;
    return std::filesystem::canonical(path, error);
}

Path place_of(const Descriptor& file) {
    std::error_code error;
    return std::filesystem::read_symlink(path_through(file), error);
}

bool keeps_within(const Path& place, const std::vector<Path>& folders) {
    return std::ranges::all_of(folders,
                               [&](const Path& each) { return is_within(place, place_of(each)); });
}

// People link their settings from elsewhere, and the system's libraries for their own apps.
bool is_users_link(const Path& path, const Path& place, const Path& folder) {
    const Path name = path.filename();
    if (is_name_of_settings(name)) return place.filename() == name;
    return (is_within(place, "/usr") || is_within(place, "/opt")) &&
           !is_within(place, place_of(folder.parent_path().parent_path())) &&
           (name.extension() == ".so" || contains(name.native(), ".so.") ||
            access(place.c_str(), X_OK) == 0);
}

mode_t mode_of(const Descriptor& file) {
    struct stat info {};
    return fstat(file.get(), &info) == 0 ? info.st_mode : 0;
}

Descriptor refused() {
    errno = ENOENT;
    return {};
}

Descriptor file_to_read(const Descriptor& parent, const Path& path,
                        const std::vector<Path>& folders) {
    Descriptor file{openat(parent.get(), path.filename().c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC)};
    if (file && S_ISLNK(mode_of(file))) {
        file = Descriptor{openat(parent.get(), path.filename().c_str(), O_PATH | O_CLOEXEC)};
        const Path place = place_of(file);
        if (!keeps_within(place, folders) && !is_users_link(path, place, folders.back()))
            return refused();
    }
    if (!file) return file;
    const mode_t mode = mode_of(file);
    return S_ISREG(mode) || S_ISDIR(mode) ? std::move(file) : refused();
}

// In a slot, an app must not keep the client from writing by what it leaves there either.
Descriptor file_to_write(const Descriptor& parent, const Path& name, bool is_in_slot,
                         Access access) {
    Descriptor file{openat(parent.get(), name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC)};
    if (file) {
        const mode_t mode = mode_of(file);
        const bool is_usable =
            S_ISREG(mode) ? !is_in_slot || (mode & S_IWUSR) != 0 : S_ISDIR(mode) && !is_in_slot;
        if (is_usable) return file;
        remove_path(path_through(parent) / name);
    }
    return Descriptor{openat(parent.get(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                             access == Access::owner_only ? 0600 : 0666)};
}

// No app can replace its folder itself, so directly in it only the last name can be a link.
Descriptor parent_of(const Path& path, const std::vector<Path>& folders) {
    const Path folder = path.parent_path();
    Descriptor parent{open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)};
    if (parent && !is_directly_in(path, folders) && !keeps_within(place_of(parent), folders))
        return refused();
    return parent;
}

}  // namespace

GuardedPath::GuardedPath(const Path& path, For purpose, Access access) {
    const std::vector<Path> folders = app_folders_above(path);
    if (folders.empty() || (purpose == For::naming && is_directly_in(path, folders))) {
        path_ = path;
        return;
    }
    held_ = parent_of(path, folders);
    if (held_ && purpose == For::reading) held_ = file_to_read(held_, path, folders);
    if (held_ && purpose == For::writing)
        held_ = file_to_write(held_, path.filename(), is_slot(folders.back()), access);
    is_found_ = static_cast<bool>(held_);
    path_ = is_found_ && purpose == For::naming ? path_through(held_) / path.filename()
                                                : path_through(held_);
}

std::optional<Bytes> size_to_read(const Path& path) {
    return size_of_file(GuardedPath{path, GuardedPath::For::reading}.path());
}

// Most files are what they should be, which one call shows.
Descriptor open_guarded(const Path& path, int flags, Access access) {
    const auto open_as = [&](const Path& name, int more) {
        return Descriptor{open(name.c_str(), flags | more | O_CLOEXEC,
                               access == Access::owner_only ? 0600 : 0666)};
    };
    const std::vector<Path> folders = app_folders_above(path);
    if (folders.empty()) return open_as(path, 0);
    if (is_directly_in(path, folders)) {
        Descriptor file = open_as(path, O_NOFOLLOW | O_NONBLOCK);
        if (file ? S_ISREG(mode_of(file)) : errno == ENOENT) return file;
    }
    using enum GuardedPath::For;
    const GuardedPath guarded{path, (flags & O_CREAT) != 0 ? writing : reading, access};
    return guarded ? open_as(guarded.path(), O_NONBLOCK) : Descriptor{};
}

}  // namespace divvy
