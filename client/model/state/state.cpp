#include "model/state/state.h"

#include <algorithm>

#include "model/base/names.h"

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

auto* find_task(auto& projects, const TaskId& id) {
    auto* const owner = find_project(projects, id.project_url);
    return owner == nullptr ? nullptr : owner->task(id.name);
}

}  // namespace

const Project* State::project(std::string_view url) const {
    return find_project(projects, url);
}

Project* State::project(std::string_view url) {
    return find_project(projects, url);
}

const Task* State::task(const TaskId& id) const {
    return find_task(projects, id);
}

Task* State::task(const TaskId& id) {
    return find_task(projects, id);
}

std::set<int> State::slots_taken() const {
    std::set<int> taken;
    for (const Project& each : projects) {
        for (const Task& task : each.tasks) {
            if (task.progress() != nullptr) taken.insert(task.progress()->slot);
        }
    }
    return taken;
}

std::size_t State::task_count() const {
    std::size_t count = 0;
    for (const Project& each : projects) count += each.tasks.size();
    return count;
}

}  // namespace divvy
