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

double State::part_of_shares(const Project& project, Among others) const {
    const auto counts = [&](const Project& each) {
        if (others == Among::all || &each == &project) return true;
        if (each.suspended || each.non_cpu_intensive) return false;
        return (others == Among::those_in_use && !each.no_new_work) ||
               std::ranges::any_of(each.tasks, &Task::has_work_left);
    };
    double total = 0;
    for (const Project& each : projects) total += counts(each) ? each.resource_share : 0;
    return total > 0 ? project.resource_share / total : 1;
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
