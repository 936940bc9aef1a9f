// What files.cpp and its twin for each system have in common.
#pragma once

#include <cerrno>

#include "host/system/files.h"

namespace divvy {

namespace fs = std::filesystem;

Result<std::string> read_from(const Path& path, std::int64_t offset, Bytes most);
Result<> copy_over(const Path& from, const Path& to);

// Copies the owner and permissions of `old_path`, if it exists, to the file that will replace it.
void take_rights_of(const Path& old_path, const Path& path, Access access);

inline auto file_failure(std::string_view action, const Path& path, const std::error_code& error) {
    return failure("cannot {} {}: {}", action, path.string(), error.message());
}

inline auto system_failure(std::string_view action, const Path& path, int error = errno) {
    return file_failure(action, path, {error, std::generic_category()});
}

inline Result<> checked(const std::error_code& error, std::string_view action, const Path& path) {
    return error ? file_failure(action, path, error) : Result<>{};
}

inline auto too_long(const Path& path, Bytes most) {
    return failure("cannot read {}: it is longer than the limit of {} MiB", path.string(),
                   most.mebibytes());
}

inline auto locked_already(const Path& lock) {
    return failure("another BOINC client is running in {}", lock.parent_path().string());
}

inline Path with_suffix(const Path& path, std::string_view suffix) {
    return Path{path}.concat(suffix);
}

}  // namespace divvy
