#include "model/state.h"

#include <algorithm>

#include "model/names.h"

namespace divvy {
namespace {

auto* find_project(auto& projects, std::string_view url) {
    auto found = std::ranges::find(projects, url, &Project::url);
    if (found == projects.end()) {
        found = std::ranges::find_if(
            projects, [&](const Project& project) { return same_project(project.url, url); });
    }
    return found == projects.end() ? nullptr : &*found;
}

}  // namespace

const Project* State::project(std::string_view url) const {
    return find_project(projects, url);
}

Project* State::project(std::string_view url) {
    return find_project(projects, url);
}

Task* State::task(const TaskId& id) {
    Project* const owner = project(id.project_url);
    return owner == nullptr ? nullptr : owner->task(id.name);
}

}  // namespace divvy
