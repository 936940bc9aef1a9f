#include "plan/holds.h"

#include <algorithm>

namespace divvy {
namespace {

std::optional<Wait> exclusive_among(const std::vector<std::string>& names, const World& world) {
    for (const std::string& name : names) {
        if (world.desktop.programs.contains(name)) return wait::ExclusiveProgram{name};
    }
    return std::nullopt;
}

Time end_of_delay(const World& world) {
    return world.state.started + world.config.options.start_delay;
}

Wait wait_for_files(const Project& project, const Task& task) {
    for (const FileRef* ref : project.files_needed_by(task)) {
        const File* const file = project.file(ref->file_name);
        if (file == nullptr || (!file->is_present() && file->download_urls.empty())) {
            return wait::MissingFile{ref->file_name};
        }
    }
    return wait::Downloading{};
}

bool is_no_gpu(const std::string& type, const World& world) {
    return std::ranges::any_of(world.config.options.declared, [&](const DeclaredDevices& each) {
        return each.type == type && !each.are_gpus;
    });
}

}  // namespace

// As in stock BOINC, "always" overrides exclusive programs along with the preferences.
std::optional<Wait> hold_on_computing(const World& world) {
    const Mode mode = world.state.run_mode.at(world.now);
    if (mode == Mode::off) return wait::ComputingSuspended{};
    if (world.now < end_of_delay(world)) return wait::StartDelay{};
    if (mode == Mode::always) return std::nullopt;
    return exclusive_among(world.config.options.exclusive_programs, world);
}

std::optional<Wait> hold_on_gpus(const World& world) {
    if (std::optional<Wait> all = hold_on_computing(world)) return all;
    const Mode mode = world.state.gpu_mode.at(world.now);
    if (mode == Mode::off) return wait::GpusSuspended{};
    if (mode == Mode::always) return std::nullopt;
    return exclusive_among(world.config.options.exclusive_gpu_programs, world);
}

std::optional<Wait> hold_on(const Project& project, const AppVersion& version, const World& world) {
    if (project.suspended) return wait::ProjectSuspended{};
    if (version.gpu && !is_no_gpu(version.gpu->type, world)) return hold_on_gpus(world);
    if (world.config.options.dont_suspend_nci && project.is_non_cpu_intensive(version)) {
        return std::nullopt;
    }
    return hold_on_computing(world);
}

std::optional<Wait> hold_on(const Project& project, const Task& task, Time now) {
    if (project.version_of(task) == nullptr) return wait::NoAppVersion{};
    if (task.state != TaskState::ready) return wait_for_files(project, task);
    if (task.suspended) return wait::TaskSuspended{};
    if (now < task.postponed_until) return wait::Postponed{task.postponed_because};
    return std::nullopt;
}

Activity activity_in(const World& world) {
    if (hold_on_computing(world)) return Activity::suspended;
    return hold_on_gpus(world) ? Activity::cpus_only : Activity::computing;
}

Time next_change_of_holds(const World& world) {
    const State& state = world.state;
    return std::min({state.run_mode.next_change(world.now), state.gpu_mode.next_change(world.now),
                     world.now < end_of_delay(world) ? end_of_delay(world) : never});
}

}  // namespace divvy
