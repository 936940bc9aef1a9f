#include "daemon/core/damaged_files.h"

#include <fmt/format.h>

#include "daemon/core/clock.h"

namespace divvy {

Path name_for_damaged(const Path& path) {
    for (auto second = static_cast<std::int64_t>(wall_clock().time_since_epoch().count());;
         ++second) {
        Path name = Path{path}.concat(fmt::format(".damaged-{}", second));
        if (!path_exists(name)) return name;
    }
}

bool keep_copy_of_damaged(const Path& path, const std::string& cause, Log& log) {
    const Result<std::string> text = read_file(path, longest_state_file);
    Path copy = name_for_damaged(path);
    for (const Path& other : entries_of(path.parent_path())) {
        const bool is_copy =
            other.filename().string().starts_with(path.filename().string() + ".damaged-");
        if (is_copy && read_file(other, longest_state_file) == text) copy = other;
    }
    // It may hold a key.
    const bool is_kept =
        text && (path_exists(copy) || replace_file(copy, *text, Access::owner_only));
    log.alert(is_kept ? fmt::format("{}; the file is kept as {}", cause, copy.filename().string())
                      : cause);
    return is_kept;
}

}  // namespace divvy
