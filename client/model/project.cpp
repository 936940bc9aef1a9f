#include "model/project.h"

#include <algorithm>

namespace divvy {
namespace {

auto* named(auto& records, std::string_view name) {
    const auto found =
        std::ranges::find_if(records, [&](const auto& record) { return record.name == name; });
    return found == records.end() ? nullptr : &*found;
}

auto* keyed(auto& map, std::string_view key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : &found->second;
}

}  // namespace

const App* Project::app(std::string_view app_name) const {
    return named(apps, app_name);
}

const File* Project::file(std::string_view file_name) const {
    return keyed(files, file_name);
}

File* Project::file(std::string_view file_name) {
    return keyed(files, file_name);
}

const Task* Project::task(std::string_view task_name) const {
    return named(tasks, task_name);
}

Task* Project::task(std::string_view task_name) {
    return named(tasks, task_name);
}

const Workunit* Project::workunit_of(const Task& task) const {
    return keyed(workunits, task.workunit_name);
}

// A task stays with the build that it was sent for. The exceptions take the newest build of the
// same plan class: old servers name no version, and users renumber their own in app_info.xml.
const AppVersion* Project::version_of(const Task& task) const {
    const Workunit* const workunit = workunit_of(task);
    if (workunit == nullptr) return nullptr;
    const AppVersion* newest = nullptr;
    for (const AppVersion& version : versions) {
        if (version.app_name != workunit->app_name || version.plan_class != task.plan_class) {
            continue;
        }
        const bool same_platform = task.platform.empty() || version.platform == task.platform;
        if (same_platform && version.version_num == task.version_num) return &version;
        if (newest == nullptr || version.version_num > newest->version_num) newest = &version;
    }
    return anonymous_platform || task.version_num == 0 ? newest : nullptr;
}

std::vector<const FileRef*> Project::files_needed_by(const Task& task) const {
    std::vector<const FileRef*> needed;
    if (const AppVersion* version = version_of(task)) {
        for (const FileRef& ref : version->files) needed.push_back(&ref);
    }
    if (const Workunit* workunit = workunit_of(task)) {
        for (const FileRef& ref : workunit->inputs) needed.push_back(&ref);
    }
    return needed;
}

}  // namespace divvy
