// Which paths lie where an app can write.
#pragma once

#include <vector>

#include "host/system/files.h"

namespace divvy {

// Each slots/N or projects/NAME of a data directory that the path is below, the innermost first. A
// data directory has both `slots` and `projects`. An app can make such a pair too, so a path must
// keep within all of these.
std::vector<Path> app_folders_above(const Path& path);

inline bool is_in_reach_of_apps(const Path& path) {
    return !app_folders_above(path).empty();
}

// Whether just one of those is above the path, and is its parent.
inline bool is_directly_in(const Path& path, const std::vector<Path>& folders) {
    return folders.size() == 1 && path.parent_path() == folders.front();
}

inline bool is_slot(const Path& app_folder) {
    return app_folder.parent_path().filename() == "slots";
}

// People link these from elsewhere, under the same name.
inline bool is_name_of_settings(const Path& name) {
    return name == "app_config.xml" || name == "app_info.xml";
}

}  // namespace divvy
