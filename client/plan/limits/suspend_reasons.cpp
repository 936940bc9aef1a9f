#include "plan/limits/suspend_reasons.h"

#include <algorithm>

#include "model/config/timetable.h"
#include "state/rules/traffic.h"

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
        const auto* const absent = std::get_if<file_state::Absent>(&file->state);
        if (absent != nullptr && absent->room_needed > Bytes{})
            return wait::NoDiskRoom{absent->room_needed};
    }
    return wait::Downloading{};
}

bool is_no_gpu(const std::string& type, const World& world) {
    return std::ranges::any_of(world.config.options.declared, [&](const DeclaredDevices& each) {
        return each.type == type && !each.are_gpus;
    });
}

// What stops computing and the network alike.
std::optional<Wait> suspend_reason_by_use(const Timetable& hours, const World& world) {
    if (world.desktop.is_in_use && !world.preferences.run_in_use) return wait::InUse{};
    if (!allows(hours, world.now, world.state.host.utc_offset)) return wait::OutsideHours{};
    return exclusive_among(world.config.options.exclusive_programs, world);
}

// With <in_use_percent> a GPU shrinks instead of stopping.
bool any_gpu_shrinks_in_use(const World& world) {
    return std::ranges::any_of(world.gpus, [&](const Gpu& gpu) {
        return gpu.is_used() && world.settings_of(gpu).in_use_percent < Share::whole();
    });
}

}  // namespace

// As in stock BOINC, "always" overrides exclusive programs along with the preferences.
std::optional<Wait> computing_suspend_reason(const World& world) {
    if (!world.state.disk_fault.empty()) return wait::DiskFault{world.state.disk_fault};
    const Mode mode = world.state.run_mode.at(world.now);
    if (mode == Mode::off) return wait::ComputingSuspended{};
    if (world.now < end_of_delay(world)) return wait::StartDelay{};
    if (mode == Mode::always) return std::nullopt;
    if (world.desktop.is_on_batteries && !world.preferences.run_on_batteries) {
        return wait::OnBatteries{};
    }
    if (auto suspension = suspend_reason_by_use(world.preferences.computing_hours, world))
        return suspension;
    if (world.desktop.is_deserted) return wait::Deserted{};
    if (world.desktop.is_loaded) return wait::OtherLoad{};
    return std::nullopt;
}

std::optional<Wait> gpu_suspend_reason(const World& world) {
    if (std::optional<Wait> all = computing_suspend_reason(world)) return all;
    const Mode mode = world.state.gpu_mode.at(world.now);
    if (mode == Mode::off) return wait::GpusSuspended{};
    if (mode == Mode::always) return std::nullopt;
    if (gpus_yield_to_user(world) && !any_gpu_shrinks_in_use(world)) return wait::InUse{};
    return exclusive_among(world.config.options.exclusive_gpu_programs, world);
}

bool gpus_yield_to_user(const World& world) {
    return world.desktop.is_in_use && !world.preferences.run_gpus_in_use &&
           world.state.gpu_mode.at(world.now) == Mode::automatic;
}

std::optional<Wait> network_suspend_reason(const World& world) {
    if (!world.state.disk_fault.empty() && !world.state.is_disk_full)
        return wait::DiskFault{world.state.disk_fault};
    if (world.state.network_mode.at(world.now) != Mode::automatic) return std::nullopt;
    if (is_over_quota(world.state, world.preferences, world.now)) return wait::OverQuota{};
    return suspend_reason_by_use(world.preferences.network_hours, world);
}

SuspendReasons suspend_reasons_in(const World& world) {
    return {computing_suspend_reason(world), gpu_suspend_reason(world),
            network_suspend_reason(world)};
}

bool may_use_network(const World& world) {
    return !world.state.network_mode.is_off(world.now) && !network_suspend_reason(world);
}

std::optional<Wait> suspend_reason_of(const Project& project, const AppVersion& version,
                                      const World& world) {
    if (project.suspended) return wait::ProjectSuspended{};
    if (version.needs_network && !may_use_network(world)) return wait::NoNetwork{};
    if (version.gpu && !is_no_gpu(version.gpu->type, world)) return gpu_suspend_reason(world);
    if (world.config.options.dont_suspend_nci && project.is_non_cpu_intensive(version) &&
        world.state.disk_fault.empty()) {
        return std::nullopt;
    }
    return computing_suspend_reason(world);
}

std::optional<Wait> suspend_reason_of(const Project& project, const Task& task, Time now) {
    if (project.version_of(task) == nullptr) return wait::NoAppVersion{};
    if (task.is<task_state::Downloading>()) return wait_for_files(project, task);
    if (task.suspended) return wait::TaskSuspended{};
    if (task.is<task_state::CheckingGpu>())
        return wait::Postponed{"it has failed, and its GPU is being checked"};
    if (task.is<task_state::Finishing>())
        return wait::Postponed{"its output is being prepared for upload"};
    const task_state::Waiting* const waiting = task.waiting();
    if (waiting == nullptr || now >= waiting->postponed.until) return std::nullopt;
    if (waiting->postponed.room_needed > Bytes{})
        return wait::NoDiskRoom{waiting->postponed.room_needed};
    return wait::Postponed{waiting->postponed.reason};
}

Activity activity_in(const World& world) {
    if (computing_suspend_reason(world)) return Activity::suspended;
    return gpu_suspend_reason(world) ? Activity::cpus_only : Activity::computing;
}

Time next_suspend_change(const World& world) {
    const State& state = world.state;
    return std::min(
        {next_network_suspend_change(world), state.run_mode.next_change(world.now),
         state.gpu_mode.next_change(world.now), world.config.policy.next_change(world.local_time()),
         world.now < end_of_delay(world) ? end_of_delay(world) : never,
         next_change(world.preferences.computing_hours, world.now, state.host.utc_offset)});
}

Time next_network_suspend_change(const World& world) {
    const State& state = world.state;
    const int offset = state.host.utc_offset;
    const bool awaits_quota = is_over_quota(state, world.preferences, world.now);
    return std::min({state.network_mode.next_change(world.now),
                     next_change(world.preferences.network_hours, world.now, offset),
                     awaits_quota ? next_midnight(world.now, offset) : never});
}

}  // namespace divvy
