// Checking a file or a whole data directory, without a client and without changing anything.
#pragma once

#include "datadir/file_kinds.h"

namespace divvy {

struct FileCheck {
    std::string path;
    std::string kind;  // its root element, or empty if it is not known
    SettingList settings;
    Problems problems;  // line 0 stands for the whole file

    bool is_usable() const { return !has_error(problems); }
};

// A file is known by its root element. In a directory it is known by its name, as the client knows
// it, and a file that the client would overlook draws a warning.
std::vector<FileCheck> check_path(const Path& path, const DeviceSource& devices);

}  // namespace divvy
