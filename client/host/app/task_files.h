// The files that an app has made or may change: those in its slot, and its outputs.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "host/system/files.h"

namespace divvy {

struct TaskPlaces {
    Path slot;
    // Where the app writes each output. It is empty for one that has been handed in.
    std::vector<Path> outputs;

    // Empty if `name` is that of an output which is no longer the app's.
    Path path_of(const std::string& name) const;
};

struct TaskFile {
    // The numbers are stored.
    enum class Kind { file = 0, folder = 1, link = 2, hard_link = 3 };

    std::string name;  // below the slot, or a slash and the number of an output
    Kind kind = Kind::file;
    Bytes size;
    std::int64_t modified = 0;  // in ticks of the file clock
    int mode = 0;
    // Of a file that has been read; or a link's target, or a hard link's first name.
    std::optional<std::string> content;
    std::string checksum;  // of a file that is kept where it is, if that has been taken

    // These are not stored.
    bool keeps_changing = false;
    std::string identity;  // as in FileStamp

    bool is_as(const TaskFile& other) const {
        return kind == other.kind && size == other.size && modified == other.modified;
    }
};

// In order of name, so a folder comes before what it holds. It leaves out what passes between the
// app and the client, follows no link, and reads no file.
std::vector<TaskFile> list_task_files(const TaskPlaces& places);

// Null if there is none of that name.
const TaskFile* find_task_file(const std::vector<TaskFile>& files, const std::string& name);

// Syncs those that are not as in `earlier`, and the folders that they are in. Says whether it
// could.
bool flush_task_files(const TaskPlaces& places, const std::vector<TaskFile>& files,
                      const std::vector<TaskFile>& earlier = {});

// The size and CRC-32 of at most its first `most` bytes, or "-" if there is no such file.
std::string checksum_of(const Path& path, Bytes most = {std::numeric_limits<std::int64_t>::max()});

bool has_written_within(const TaskPlaces& places, Seconds time);

}  // namespace divvy
