// Unpacking and verifying a file that has been downloaded. It takes long, and touches only files.
#pragma once

#include <optional>
#include <string>

#include "host/system/files.h"
#include "model/state/file.h"
#include "state/rules/exit_outcome.h"

namespace divvy {

struct Download {
    File file;
    Path path;
    std::string code_sign_key;
    bool has_known_size = false;
    Bytes most;  // unpacked

    // The most that it takes of the disk, or 0 if that is not known.
    Bytes room() const {
        return has_known_size ? file.size.times(file.is_served_gzipped ? 2 : 1) : Bytes{};
    }

    // Where the bytes arrive. Stock BOINC uses the same name.
    Path target() const { return file.is_served_gzipped ? Path{path}.concat(".gzt") : path; }

    // Some servers label such files as encoded, though they are wanted as they are.
    bool is_wanted_packed() const {
        const std::string name = target().string();
        return name.ends_with(".gz") || name.ends_with(".tgz") || name.ends_with(".gzt");
    }
};

// A file without a defect is on the disk afterwards, and one with a defect is deleted.
std::optional<TaskFailure> check_download(const Download& download);

}  // namespace divvy
