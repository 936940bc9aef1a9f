// Reading and writing files, with errors that name the file and the cause.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/descriptor.h"
#include "model/result.h"
#include "model/units.h"

namespace divvy {

using Path = std::filesystem::path;

Result<std::string> read_file(const Path& path);

// Empty if there is no such file.
Result<std::string> read_file_if_present(const Path& path);

// At most the last `limit` bytes, or nothing if the file cannot be read.
std::string read_tail(const Path& path, Bytes limit);

enum class Access { anyone_reads, owner_only };
enum class Durability { cached, on_disk };

Result<> write_file(const Path& path, std::string_view text, Access access = Access::anyone_reads,
                    Durability durability = Durability::cached);

// A reader, or a crash, sees the old text or the new and never a part. An existing file keeps its
// owner and, unless it must be private, its mode; a symbolic link is followed.
Result<> replace_file(const Path& path, std::string_view text, Access access = Access::anyone_reads,
                      Durability durability = Durability::on_disk);

Result<> append_to_file(const Path& path, std::string_view text,
                        Durability durability = Durability::cached);

// A missing source is an error.
Result<> move_file(const Path& from, const Path& to);

Result<> make_folder(const Path& path);
Result<> make_executable(const Path& path);
Result<> make_private(const Path& path);
Result<> gzip_in_place(const Path& path);

// Fails if the content is longer than `most`.
Result<> gunzip(const Path& packed, const Path& path, Bytes most);

// The copy appears whole or not at all.
Result<> copy_whole(const Path& from, const Path& to);

Result<> flush_to_disk(const Path& path);

// Removes a file or a whole folder, and says whether it is gone.
bool remove_path(const Path& path);

bool path_exists(const Path& path);
std::optional<Bytes> size_of_file(const Path& path);
Bytes size_of_folder(const Path& path);

// In order of name. Empty if the folder cannot be read.
std::vector<Path> entries_of(const Path& folder);

// The lock that keeps two BOINC clients out of one data directory. It lasts while the descriptor
// is open.
Result<Descriptor> lock_file(const Path& path);

}  // namespace divvy
