// The demo's data directory.
#pragma once

#include <span>
#include <string>

#include "demo/demo_projects.h"
#include "host/system/data_dir.h"

namespace divvy {

class DemoDir {
public:
    // Creates `path`, or takes it if it is the demo's or holds no BOINC data. With an empty path it
    // makes a temporary directory, which goes with this object.
    static Result<DemoDir> open(const std::string& path);

    DemoDir(DemoDir&& other) noexcept
        : dir_{std::move(other.dir_)}, is_temporary_{std::exchange(other.is_temporary_, false)} {}
    DemoDir& operator=(DemoDir&&) = delete;
    ~DemoDir();

    const DataDir& dir() const { return dir_; }

    // The projects' own data. Its presence marks the directory as the demo's.
    Path projects_folder() const;

    // Writes the accounts, and the settings that the user has not written already.
    Result<> set_up(std::span<const DemoProject> projects) const;

private:
    DemoDir(const Path& root, bool is_temporary) : dir_{root}, is_temporary_{is_temporary} {}

    DataDir dir_;
    bool is_temporary_;
};

}  // namespace divvy
