#include "plan/candidates.h"

#include <algorithm>
#include <tuple>

namespace divvy {
namespace {

Wait wait_for_files(const Project& project, const Task& task) {
    for (const FileRef* ref : project.files_needed_by(task)) {
        const File* const file = project.file(ref->file_name);
        if (file == nullptr || (!file->is_present() && file->download_urls.empty())) {
            return wait::MissingFile{ref->file_name};
        }
    }
    return wait::Downloading{};
}

std::optional<Wait> hold(const Candidate& candidate, const World& world) {
    const Task& task = *candidate.task;
    if (candidate.version == nullptr) return wait::NoAppVersion{};
    if (task.state != TaskState::ready) return wait_for_files(*candidate.project, task);
    if (task.suspended) return wait::TaskSuspended{};
    if (candidate.project->suspended) return wait::ProjectSuspended{};
    if (world.state.run_mode.is_off(world.now)) return wait::ComputingSuspended{};
    if (world.now < task.postponed_until) return wait::Postponed{task.postponed_because};
    if (!candidate.version->gpu) return std::nullopt;
    if (world.state.gpu_mode.is_off(world.now)) return wait::GpusSuspended{};
    if (candidate.version->gpu->count > Share::whole()) return wait::NeedsSeveralGpus{};
    return std::nullopt;
}

const Run* run_of(const Project& project, const Task& task, const World& world) {
    if (!task.progress) return nullptr;
    const auto run = std::ranges::find(world.runs, project.id_of(task),
                                       [](const Run& each) { return each.placement.task; });
    return run == world.runs.end() ? nullptr : &*run;
}

}  // namespace

std::vector<Candidate> gather_candidates(const World& world, Plan& plan) {
    std::vector<Candidate> candidates;
    for (const Project& project : world.state.projects) {
        for (const Task& task : project.tasks) {
            if (!task.has_work_left()) continue;
            const Run* const run = run_of(project, task, world);
            const Candidate candidate{
                &project, &task, project.version_of(task), run,
                run != nullptr && run->placement.seat ? run->placement.seat->gpu_id : ""};
            if (const std::optional<Wait> reason = hold(candidate, world)) {
                plan.waiting.insert_or_assign(candidate.id(), *reason);
            } else {
                candidates.push_back(candidate);
            }
            if (world.now < task.postponed_until) {
                plan.valid_until = std::min(plan.valid_until, task.postponed_until);
            }
        }
    }
    std::ranges::stable_sort(candidates, {}, [](const Candidate& each) {
        return std::tuple{!each.is_in(RunPhase::running), !each.task->progress.has_value(),
                          each.task->deadline, each.task->received};
    });
    return candidates;
}

std::optional<Wait> obstacle(const Project& project, const AppVersion& version, const Gpu& gpu,
                             const Config& config) {
    const auto names_app = [&](const AppMatch& match) {
        return match.matches(project.url, version.app_name);
    };
    for (const GpuExclusion& rule : config.options.exclusions) {
        if (rule.device.matches(gpu) && names_app(rule.work)) return wait::Excluded{gpu.label()};
    }
    if (!gpu.has_fp64().value_or(true) &&
        std::ranges::any_of(config.policy.needs_fp64, names_app)) {
        return wait::NeedsDoublePrecision{gpu.label()};
    }
    if (gpu.device.memory && version.gpu_memory > *gpu.device.memory) {
        return wait::TooLittleMemory{gpu.label(), version.gpu_memory};
    }
    return std::nullopt;
}

int usable_cpus(const World& world) {
    const int ncpus = world.config.options.ncpus;
    const std::int64_t cpus = ncpus > 0 ? ncpus : world.state.host.cpus;
    return std::max(
        1, static_cast<int>(cpus * world.preferences.cpu_limit.millionths() / Share::scale));
}

}  // namespace divvy
