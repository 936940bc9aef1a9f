// The kinds of file that can be checked, each by the reader that the client itself uses.
#pragma once

#include <functional>
#include <span>

#include "datadir/setting_list.h"
#include "host/system/files.h"
#include "model/base/problem.h"
#include "model/config/gpu.h"
#include "model/state/state.h"

namespace divvy {

// Gives this computer's devices. Detection is slow, so it runs only for a file that names devices.
using DeviceSource = std::function<std::vector<Device>()>;

struct FileToCheck {
    Path path;
    std::string bytes;
    const State* state = nullptr;      // of the data directory that it lies in, if any
    const Project* project = nullptr;  // in whose folder it lies, if any
    DeviceSource devices;
};

struct FileKind {
    std::string_view root;       // the element; a file without one is known by its name
    std::string_view file_name;  // in which a "*" stands for a project
    Parsed<SettingList> (*check)(const FileToCheck&);
    bool is_in_project_folder = false;
    bool is_read_from_disk = true;

    bool is_named(std::string_view name) const;
};

std::span<const FileKind> file_kinds();

}  // namespace divvy
