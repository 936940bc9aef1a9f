// Where things are in a BOINC data directory.
#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "model/base/names.h"

namespace divvy {

// Where no flag names one: the current folder, or on Windows what an installer has registered.
std::filesystem::path usual_data_dir();

class DataDir {
public:
    using Path = std::filesystem::path;

    explicit DataDir(Path root) : root_{std::move(root)} {}

    const Path& root() const { return root_; }
    Path operator/(const Path& name) const { return root_ / name; }

    Path projects() const { return root_ / "projects"; }
    Path project(const std::string& url) const { return projects() / project_folder_name(url); }
    Path slots() const { return root_ / "slots"; }
    Path slot(int number) const { return slots() / std::to_string(number); }
    Path restore_point(int slot) const {
        return root_ / "divvy_restore_points" / std::to_string(slot);
    }

    // How an app in a slot reaches its project's folder.
    static Path project_from_slot(const std::string& url) {
        return Path{"../../projects"} / project_folder_name(url);
    }

    Path account(const std::string& url) const { return named("account_", url, ".xml"); }
    Path statistics(const std::string& url) const { return named("statistics_", url, ".xml"); }
    Path job_log(const std::string& url) const { return named("job_log_", url, ".txt"); }

    Path named(const char* prefix, const std::string& url, const std::string& suffix) const {
        return root_ / (prefix + project_folder_name(url) + suffix);
    }

private:
    Path root_;
};

}  // namespace divvy
