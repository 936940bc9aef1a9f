// Which files a sandboxed app may use, as pure functions of paths that have no links in them.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "host/system/files.h"

namespace divvy {

// Each entry stands for all that is below it. What is not named stays as it is.
struct FileRules {
    std::vector<Path> shut;
    std::vector<Path> own;       // may be read and changed, although it is shut
    std::vector<Path> readable;  // may be read and run, although it is shut

    bool is_shut(const Path& path) const;

    // Landlock's rules only allow, and hold for all that is below them. So a folder on the way to
    // one that is shut gets no rule, and each of its other entries gets one.
    bool leads_to_shut(const Path& path) const;

    bool may_change(const Path& path) const;
};

// Where else mounts show these paths or parts of them. `mounts` is as in /proc/self/mountinfo.
std::vector<Path> other_places_of(std::span<const Path> paths, std::string_view mounts);

}  // namespace divvy
