// An app can put a link or a pipe under any name in its slot or its project's folder. The client is
// outside the sandbox, so it would read, upload or overwrite whatever such a link leads to.
#pragma once

#include <fstream>
#include <optional>

#include "host/system/files.h"

namespace divvy {

// Stands for a path while it lasts. Below slots/N or projects/NAME of a data directory, what it
// stands for is inside that folder and stays the same, whatever an app does meanwhile. Elsewhere it
// is the path itself. On Windows nobody can move or delete a file while it is guarded for reading
// or writing.
class GuardedPath {
public:
    enum class For {
        reading,  // A link that leads out counts as absent, and so does a pipe.
        writing,  // The file is made if it is absent. A link or a pipe is replaced.
        naming,   // For renaming, removing or making a folder, none of which follows a link.
    };

    // `access` is for `open_guarded`, and so has no effect on Windows.
    GuardedPath(const Path& path, For purpose, Access access = Access::anyone_reads);

    // If there is no such file, errno or Windows' last error says why, and the path is one that
    // cannot be opened.
    explicit operator bool() const { return is_found_; }
    const Path& path() const { return path_; }

private:
    Descriptor held_;
    Path path_;
    bool is_found_ = true;
};

// On Windows a file whose name starts so is in the folder while a name in it is guarded.
inline constexpr const char* anchor_prefix = "divvy_anchor_";

// On POSIX only: open(2) through a GuardedPath.
Descriptor open_guarded(const Path& path, int flags, Access access = Access::anyone_reads);

// The file opened for reading in binary, through a GuardedPath.
inline std::ifstream stream_of_file(const Path& path) {
    return std::ifstream{GuardedPath{path, GuardedPath::For::reading}.path(), std::ios::binary};
}

// Absent unless the client may read it.
std::optional<Bytes> size_to_read(const Path& path);

}  // namespace divvy
